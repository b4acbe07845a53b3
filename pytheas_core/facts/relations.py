"""Relations that the settings declare, found in a table and its prose together.

The table may say where a sample was taken, and the prose what rock is found there. Each such link, and each tuple, is
a variable that is true or false, and a factor makes a tuple follow from two links that meet.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pytheas_core.facts.graph import Factors, marginals
from pytheas_core.facts.passage import Prose
from pytheas_core.reading.grid import Grid, lists_of
from pytheas_core.tables.body import positions_of
from pytheas_core.tables.headings import header_paths, line_of
from pytheas_core.tables.reading import TableReading

if TYPE_CHECKING:
    from pytheas_core.settings import Relation

# Log odds. They are set and not learned, since each user's relation is new.
IN_RECORD, UNDER_TITLE, IN_CLAUSE, IN_NEXT_SENTENCE, PER_WORD, UNSUPPORTED = 5.0, 2.5, 3.5, 1.0, -0.08, -5.0
# By link in the table, link in the prose, and tuple. Where both links hold, it reverses the tuple's odds.
_JOIN = np.zeros((2, 2, 2))
_JOIN[1, 1] = UNSUPPORTED, -UNSUPPORTED
_HEAD_ROWS = 12
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[A-Z(])")
_CLAUSE = re.compile(r";|\b(?:whereas|while|but)\b|, and (?=\S+ (?:is|are|was|were|has|have)\b)")
_ATTACHED = re.compile(r" (?:at|of|in|from|near) (?:the )?")
_DENIAL = re.compile(r"\b(?:not|no|never|unlike|rather than|instead of|without|lacks?|absent)\b|n't", re.IGNORECASE)
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|These|This|There)\b")


@dataclass(frozen=True)
class Tuple:
    relation: str
    # The two arguments by their names, as printed.
    arguments: dict[str, str]
    probability: float
    # The row that names the first argument, if the table does.
    row: int | None
    # The label that joined the table to the prose, if one did.
    through: str | None
    quotes: tuple[str, ...]


class _Link(NamedTuple):
    one: str
    other: str
    odds: float
    quote: str
    row: int | None = None


class _Words:
    """A word list, in which `*` stands for the rest of a word."""

    def __init__(self, words: Iterable[str]) -> None:
        forms = (re.escape(word).replace(r"\*", r"[\w-]*") for word in sorted(words, key=len, reverse=True))
        self.pattern = re.compile(rf"(?<![\w-])({'|'.join(forms) or '(?!)'})s?(?![\w-])", re.IGNORECASE)

    def among(self, texts: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(found for text in texts for found in self.pattern.findall(text)))


def tuples_of(relation: "Relation", grid: Grid, table: TableReading, prose: Prose) -> list[Tuple]:
    """Those that are more likely than not."""
    firsts, seconds = map(_Words, relation.arguments.values())
    lines = [*reversed(prose.above), *prose.below]
    text, listed = "\n".join(lines), _Words(relation.through)

    @lru_cache(maxsize=1 << 12)
    def bridges(label: str) -> list[str]:
        """With no list, any name in the table that the prose has too."""
        if relation.through:
            return listed.among([label])
        named = label[0].isupper() and len(label) > 1 and label in text
        return [label] * (named and not (firsts.among([label]) or seconds.among([label])))

    direct: list[_Link] = []
    in_table: dict[tuple[str, str], _Link] = {}
    rows: dict[str, int] = {}
    for row, labels in _records(grid, table, firsts):
        for first in firsts.among(labels):
            quote = " | ".join(labels)
            rows.setdefault(first, row)
            direct += [_Link(first, second, IN_RECORD, quote, row) for second in seconds.among(labels)]
            for bridge in (bridge for label in labels for bridge in bridges(label)):
                in_table.setdefault((first, bridge), _Link(first, bridge, IN_RECORD, quote, row))
    if not in_table and len(titled := listed.among([prose.title])) == 1:
        in_table = {(each, titled[0]): _Link(each, titled[0], UNDER_TITLE, prose.title, rows[each]) for each in rows}
    direct += _in_prose(lines, firsts, seconds)
    in_prose = _in_prose(lines, _Words({*relation.through, *(bridge for _, bridge in in_table)}), seconds)
    return _infer(relation, direct, list(in_table.values()), list(in_prose))


def _records(grid: Grid, table: TableReading, firsts: _Words) -> Iterator[tuple[int, list[str]]]:
    """The labels that belong together: those of a row with its subheader, or those over a column."""
    layout, positions = table.layout, positions_of(grid, table.layout)
    top = min((*layout.header, layout.first))
    # A row over the header, such as "Location, Zhunuo", may have been taken for a title.
    top -= top - 1 in layout.context and sum(map(bool, grid.rows(top - 1, top - 1)[0])) > 1
    rows = (
        (number, [line_of([cell]) for cell in cells[positions.start - 1 : positions.stop - 1]])
        for batch in grid.batches(top, layout.last)
        for number, cells in enumerate(lists_of(batch.cells), batch.first)
    )
    head: list[list[str]] = []
    group: list[str] = []
    across = None
    for number, cells in rows:
        labels = [cell for cell in cells if any(map(str.isalpha, cell)) or firsts.pattern.fullmatch(cell)]
        if number < top + _HEAD_ROWS and (number < layout.first or len(labels) > 1):
            head.append(cells + [""] * (len(positions) - len(cells)))
        if number < top + _HEAD_ROWS and (
            len(firsts.among(labels)) > 1 or (number < layout.first and firsts.among(labels))
        ):
            across = across or number
        elif number in layout.subheaders:
            group = labels
        elif number >= layout.first:
            yield number, group + labels
    if across:
        yield from ((across, list(path)) for path in header_paths(head, len(positions)))


def _in_prose(lines: Sequence[str], subjects: _Words, objects: _Words) -> Iterator[_Link]:
    for line in lines:
        last: list[str] = []
        for sentence in _SENTENCE.split(line):
            for clause in _CLAUSE.split(sentence):
                yield from (_Link(*link, sentence) for link in _in_clause(clause, subjects, objects))
            named = subjects.among([sentence])
            if not named and _REFERS_BACK.match(sentence) and not _DENIAL.search(sentence):
                yield from (
                    _Link(*pair, IN_NEXT_SENTENCE, sentence) for pair in product(last, objects.among([sentence]))
                )
            last = named


def _in_clause(clause: str, subjects: _Words, objects: _Words) -> Iterator[tuple[str, str, float]]:
    """A run of subjects goes with the run of objects beside it: "A and B are granite, and C is basalt"."""
    mentions = [(match, words is subjects) for words in (subjects, objects) for match in words.pattern.finditer(clause)]
    mentions.sort(key=lambda each: each[0].start())
    # "The basalt at Ulm" is a pair wherever it stands.
    for (one, is_subject), (other, then_subject) in list(pairwise(mentions)):
        if then_subject > is_subject and _ATTACHED.fullmatch(clause, one.end(), other.start()):
            followed = re.match(r",| and\b", clause[other.end() :])
            if not (followed or _DENIAL.search(clause[max(one.start() - 24, 0) : one.start()])):
                yield other[1], one[1], IN_CLAUSE
                mentions = [each for each in mentions if each[0] not in (one, other)]
    runs = [(side, [match for match, _ in run]) for side, run in groupby(mentions, key=lambda each: each[1])]
    for (subject_first, left), (_, right) in zip(runs[::2], runs[1::2], strict=False):
        in_order = "respectively" in clause and len(left) == len(right)
        for one, other in zip(left, right, strict=True) if in_order else product(left, right):
            gap = clause[one.end() : other.start()]
            if not _DENIAL.search(" ".join([*clause[: one.start()].split()[-2:], gap])):
                pair = (one[1], other[1]) if subject_first else (other[1], one[1])
                yield *pair, IN_CLAUSE + PER_WORD * len(gap.split())


def _infer(relation: "Relation", direct: list[_Link], in_table: list[_Link], in_prose: list[_Link]) -> list[Tuple]:
    by_bridge: dict[str, list[int]] = {}
    for index, link in enumerate(in_prose, len(in_table)):
        by_bridge.setdefault(link.one.casefold(), []).append(index)
    links = in_table + in_prose
    # For each tuple: its direct links, and the places of the links that join to give it.
    found: dict[tuple[str, str], tuple[list[_Link], list[tuple[int, int]]]] = {}
    for link in direct:
        found.setdefault((link.one.casefold(), link.other.casefold()), ([], []))[0].append(link)
    for index, link in enumerate(in_table):
        for other in by_bridge.get(link.other.casefold(), ()):
            found.setdefault((link.one.casefold(), links[other].other.casefold()), ([], []))[1].append((index, other))

    # A tuple that is stated outright needs no join. The tuples come first, so that each chain
    # starts by drawing them from their links.
    odds = [max((link.odds for link in own), default=UNSUPPORTED) for own, _ in found.values()]
    odds += [link.odds for link in links]
    joins = [
        (one + len(found), other + len(found), place)
        for place, (own, pairs) in enumerate(found.values())
        if not own
        for one, other in pairs
    ]
    scores = np.column_stack([np.zeros(len(odds)), odds])
    beliefs = marginals(scores, [Factors(np.array(joins, np.intp), _JOIN)], sweeps=6, chains=128)[:, 1].tolist()

    tuples = []
    for (own, pairs), probability in zip(found.values(), beliefs, strict=False):
        if probability > 0.5:
            way = [max(own, key=lambda link: link.odds)] if own else [links[index] for index in pairs[0]]
            arguments = dict(zip(relation.arguments, (way[0].one, way[-1].other), strict=True))
            through = None if own else way[0].other
            tuples.append(
                Tuple(relation.name, arguments, probability, way[0].row, through, tuple(link.quote for link in way))
            )
    return tuples
