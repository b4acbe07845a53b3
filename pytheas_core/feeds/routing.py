"""Send each table of a file to a feed. Tables whose headers or titles plainly differ stay apart."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Feed
from pytheas_core.facts.labels import is_unit
from pytheas_core.feeds.history import History
from pytheas_core.feeds.names import default_name, joined, numbered, stem, words
from pytheas_core.feeds.schema import header_of
from pytheas_core.hints import Hints
from pytheas_core.settings import Route
from pytheas_core.tables.reading import TableReading

_TITLE_WORDS_IN_A_NAME = 6

# A table's header and subject.
Identity = tuple[tuple[str, ...], tuple[str, ...]]


class Feeds:
    """The feeds that one batch touches, each read from the catalog once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._histories: dict[str, History] = {}
        self._families: dict[str, list[History]] = {}

    def of(self, feed: Feed) -> History:
        if feed.name not in self._histories:
            self._session.flush()
            self._histories[feed.name] = History(self._session, feed)
        return self._histories[feed.name]

    def named(self, name: str, family: str) -> History:
        if name in self._histories:
            return self._histories[name]
        feed = self._session.scalar(select(Feed).where(Feed.name == name))
        if feed is None:
            self._session.add(feed := Feed(name=name, family=family))
            self._families.pop(family, None)
        return self.of(feed)

    def forget(self, feed: Feed) -> None:
        self._histories.pop(feed.name, None)
        self._families.clear()

    def route(self, path: str, route: Route, tables: Sequence[TableReading], hints: Hints) -> list[History]:
        family = str(default_name(path))
        routed = self.named(route.table, route.table) if route.table else None
        identities = {(header_of(table.columns), subject_of(table)): table for table in tables}
        chosen = {
            identity: routed
            for identity, table in identities.items()
            if routed and apart_key(table) not in (routed.remembered | hints.for_table(table.number)).answers
        }
        taken = {routed} if routed else set()

        # Exact matches choose first, so that a new table cannot take the feed of one further down the file.
        for match in (_same, partial(_alike, among_others=len(identities) > 1)):
            for identity in identities:
                if identity not in chosen and (found := match(identity, self._free(family, taken))):
                    chosen[identity] = found
                    taken.add(found)
        # A feed with no accepted table has no identity yet, so a misread file cannot take a name for good.
        for identity, table in identities.items():
            if identity not in chosen:
                named = (self.named(name, family) for name in _names(family, table, len(identities) > 1))
                chosen[identity] = next(history for history in named if not history.members and history not in taken)
                taken.add(chosen[identity])

        # A feed keeps its mode until a route names another, so that a stray file cannot change what its rows mean.
        for history in chosen.values():
            if "mode" in route.model_fields_set and (history is routed or not routed):
                history.feed.mode, history.feed.key = route.mode, route.key
        return [chosen[header_of(table.columns), subject_of(table)] for table in tables]

    def _free(self, family: str, taken: Collection[History]) -> list[History]:
        if family not in self._families:
            relatives = select(Feed).where((Feed.family == family) | (Feed.name == family)).order_by(Feed.id)
            self._families[family] = [self.of(feed) for feed in self._session.scalars(relatives).all()]
        return [history for history in self._families[family] if history.members and history not in taken]


def subject_of(table: TableReading) -> tuple[str, ...]:
    """What the sheet's name and the title say that the table is about."""
    sheet = "" if table.regions else stem(table.part.rpartition("/")[2])
    part = [word for word in words(sheet) if word.rstrip("0123456789") != "sheet"]
    return tuple(dict.fromkeys((*part, *words(table.title))))


def apart_key(table: TableReading) -> str:
    """Names the question whether tables with this header belong in the feed that they are routed to."""
    return "apart:" + hashlib.sha256(repr([words(key) for key in header_of(table.columns)]).encode()).hexdigest()[:12]


def header_likeness(one: Collection[str], other: Collection[str]) -> float:
    """The share of the shorter header that the other has too. Columns that differ only by a period are alike."""
    ones, others = ({words(key) for key in keys} for keys in (one, other))
    return len(ones & others) / max(1, min(len(ones), len(others)))


def _same(identity: Identity, among: Sequence[History]) -> History | None:
    header, subject = identity
    return next((each for each in among if header in each.schema.headers and subject in each.schema.subjects), None)


def _alike(identity: Identity, among: Sequence[History], among_others: bool) -> History | None:
    header, subject = identity

    def likeness(history: History) -> tuple[float, float]:
        return (
            max(_title_likeness(set(subject), set(known), among_others) for known in history.schema.subjects),
            max(header_likeness(header, known) for known in history.schema.headers),
        )

    return max((history for history in among if min(likeness(history)) >= 0.5), key=likeness, default=None)


def _title_likeness(one: set[str], other: set[str], among_others: bool) -> float:
    """Under a half where each title has as many words of its own as the two share. A missing title fits any."""
    if not among_others:
        # "Sales (£000)" and "Sales (€m)" are one feed whose scale has changed, which is a doubt.
        one, other = ({word for word in each if not is_unit(word)} for each in (one, other))
    shared, own = len(one & other), min(len(one - other), len(other - one))
    # In a file of several tables, one word may be all that tells them apart.
    if own and among_others:
        return 0
    return shared / (shared + own + 0.5) if one and other else 0.5


def _names(family: str, table: TableReading, among_others: bool) -> Iterator[str]:
    schema, base = family.split(".")
    subject = [word for word in subject_of(table) if word not in base.split("_")]
    if not among_others:
        yield family
    for number in count(1):
        yield f"{schema}.{numbered(joined(base, *subject[:_TITLE_WORDS_IN_A_NAME]), number)}"
