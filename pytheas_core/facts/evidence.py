"""Gather the ballot of each number in a passage, and the links between numbers that are likely of one kind."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from pytheas_core.facts.cues import Cues, cues_of
from pytheas_core.facts.notes import Notes
from pytheas_core.facts.passage import Cell, Passage, Row, nearest
from pytheas_core.facts.scales import IN_PROSE, UNSCALED, Quoted, Source, ruling, stated_votes
from pytheas_core.facts.votes import SCALED, Ballot, Tagger, Vote, no_tags
from pytheas_core.facts.years import Years

# The kind that each word of the lexicon speaks for, strongest first.
_KIND_OF = {
    "percent": "percent",
    "per_share": "per_share",
    "currency": "money",
    "minor": "money",
    "physical": "other",
    "ratio": "pure",
    "shares": "shares",
    "duration": "other",
    "rate": "percent",
    "tally": "other",
    "count": "other",
    "money": "money",
}
LINKS = ("link row alike", "link row unlike", "link column alike", "link column unlike")


class Evidence:
    def __init__(self, passage: Passage, tags: Tagger = no_tags) -> None:
        self.passage, self._tags = passage, tags
        self.notes = Notes(passage.prose)
        self.cells = [(row, cell) for row in passage.rows for cell in row.cells]
        self._shared = list(shared_sources(passage))
        self._quoted, self._years = Quoted(passage, tags), Years(passage, tags)
        self._usual_decimals = Counter(cell.decimals for _, cell in self.cells).most_common(1)
        self._signed = {row.number: [cell for cell in row.cells if cell.sign] for row in passage.rows}
        self._setting = self._setting_vote()
        self._scales: dict[tuple[tuple[Source, ...], bool], list[list[Vote]]] = {}

        self.sources = [[*self._own_sources(row, cell), *self._shared] for row, cell in self.cells]
        self.ballots = []
        signed: dict[int, Cell] = {}
        for (row, cell), sources in zip(self.cells, self.sources, strict=True):
            kind, traits = self._kind(row, cell, sources, signed.get(cell.column))
            self.ballots.append(Ballot(kind, traits, self._scale(cell, sources), self._years.votes(row, cell)))
            if cell.sign:
                signed[cell.column] = cell

    def links(self) -> dict[str, list[tuple[int, int]]]:
        """Pairs of neighbours, by their place in `cells`."""
        lines: dict[tuple[str, int], list[int]] = {}
        for index, (_, cell) in enumerate(self.cells):
            lines.setdefault(("row", cell.row), []).append(index)
            lines.setdefault(("column", cell.column), []).append(index)
        links: dict[str, list[tuple[int, int]]] = {name: [] for name in LINKS}
        for (axis, _), line in lines.items():
            for pair in pairwise(line):
                (row, one), (next_row, other) = (self.cells[index] for index in pair)
                alike = one.decimals == other.decimals and row.headings[:1] == next_row.headings[:1]
                alike &= len({one.sign, other.sign} - {""}) < 2
                links[f"link {axis} {'alike' if alike else 'unlike'}"].append(pair)
        return links

    def _own_sources(self, row: Row, cell: Cell) -> Iterator[Source]:
        if cell.sign:
            yield Source("cell", cues_of(f"({cell.sign})"))
        elif cell.header and cell.header[-1].strip("() ") == "%":
            # A row of units prints the sign once for all the cells below it.
            yield Source("cell", cues_of("(%)"))
        yield from (Source("row", cues_of(label)) for label in row.labels)
        yield from (Source("header", cues_of(label)) for label in reversed(cell.header))
        for note in self.notes.cited((*row.labels, *cell.header), cell.mark).values():
            if len(note) < 80:
                yield Source("note", cues_of(note))
        yield from (Source("group", cues_of(heading)) for heading in row.headings[:1])
        for rank, cues in enumerate(map(cues_of, row.headings[1:])):
            if cues.statements or not rank:
                yield Source("earlier", cues)

    def _setting_vote(self) -> Vote:
        """What a number is when nothing near it says: money, if the table or its text has any."""
        rows, prose = self.passage.rows, self.passage.prose
        labels = [
            *self.passage.corner,
            *{text for row in rows for cell in row.cells for text in (*cell.header, cell.sign)},
        ]
        for place, texts in (("table", labels), ("text", prose.above + prose.below)):
            for cues in map(cues_of, sorted(texts)):
                quotes = [*cues.currencies.values(), *(each.quote for each in cues.amounts if each.kind == "money")]
                if quotes:
                    return Vote("money", ("setting", f"money in the {place}"), quotes[0])
        return Vote("other", ("setting", "no money"))

    def _kind(self, row: Row, cell: Cell, sources: list[Source], over: Cell | None) -> tuple[list[Vote], list[str]]:
        decimals = min(cell.decimals, 3)
        size = min(max(cell.value.adjusted(), -1), 6) if cell.value else -1
        sign = _sign(cell)
        usual = cell.decimals == self._usual_decimals[0][0]
        traits = [f"{sign} with {decimals} decimals", f"size {size} whole {not decimals}", f"{decimals} usual {usual}"]
        votes = [self._setting]
        if sign == "currency":
            votes += [Vote(kind, ("signed",)) for kind in ("money", "per_share")]
        for place, cues in sources:
            said, more = _words(place, cues, sign, decimals == 2)
            votes += said
            traits += more
        beside = nearest(self._signed[row.number], cell.column)
        for place, other in (("over", over), ("beside", beside)):
            if other and not cell.sign:
                alike = other.decimals == cell.decimals
                traits.append(f"{_sign(other)} {place} alike {alike}")
                if alike and (kind := _KIND_OF.get(_sign(other))):
                    votes.append(Vote(kind, ("sign near", f"sign {place}"), other.sign))
        for echo in self._quoted.echoes.get(cell, ()):
            features = ("echo kind", f"echo kind of {echo.digits} digits", *self._tags(echo.line, echo.amount.quote))
            votes.append(Vote(echo.amount.kind, features, echo.amount.quote))
        return votes, list(dict.fromkeys(traits))

    def _scale(self, cell: Cell, sources: list[Source]) -> list[list[Vote]]:
        telling = tuple(
            source
            for source in sources
            if source.cues.statements or source.cues.declared or source.cues.words.keys() & UNSCALED
        )
        # A price with its cents, or a column headed "($)", is not to be scaled on a guess.
        whole = cell.decimals == 2 or any(
            cues.declared & {"currency", "minor"} for place, cues in telling if place == "header"
        )
        if (telling, whole) not in self._scales:
            self._scales[telling, whole] = [
                [
                    *stated_votes(telling, kind, self._tags),
                    *self._quoted.votes(kind, whole or bool(ruling(telling, kind))),
                ]
                for kind in SCALED
            ]
        # Few numbers of seven digits are scaled.
        size = min(cell.value.adjusted(), 8)
        long = [Vote("none", ("long", f"long {size}"))] * (size >= 6)
        return [votes + long for votes in self._scales[telling, whole]]


def shared_sources(passage: Passage) -> Iterator[Source]:
    """What speaks of the whole table, nearest first."""
    prose = passage.prose
    yield from (Source("corner", cues_of(label)) for label in reversed(passage.corner))
    yield from (Source("spanning", cues_of(label)) for label in passage.spanning)
    for place, lines in zip(IN_PROSE, (prose.above[:2], prose.above[2:], prose.below, prose.beyond), strict=True):
        for cues in map(cues_of, lines):
            # A line below that ends in a colon opens the next table.
            if cues.statements and place == "below" and cues.text.endswith(":"):
                yield Source("beyond", cues)
            elif cues.statements or place == "lead" or cues.currencies or cues.physical or "percent" in cues.words:
                yield Source(place, cues)


def _sign(cell: Cell) -> str:
    return next(iter(cues_of(f"({cell.sign})").words), "no sign")


@lru_cache(maxsize=1 << 12)
def _words(place: str, cues: Cues, sign: str, has_cents: bool) -> tuple[list[Vote], list[str]]:
    """What one label or line says of a number's kind."""
    traits = [f"{word} excepted with cents {has_cents}" for word in cues.excepted if word in _KIND_OF]
    if place in ("above", "below", "beyond"):
        return [], traits
    words = [word for word in _KIND_OF if word in cues.words]
    traits += [f"{place} states a scale"] * bool(cues.statements)
    if not words:
        return [], traits
    best = next((word for word in words if word in cues.declared and word in ("percent", "currency")), words[0])
    # "Shares used in earnings per share" are shares, but "earnings per share of common shares" are not.
    order = [word for word in cues.words if word in ("shares", "per_share", "money")]
    if best == "per_share" and order[0] == "shares":
        best = "shares"
    near = "near" if place in ("cell", "header", "row") else "far"
    features = (
        f"word {near}",
        f"word {place}",
        f"word {place} {best}",
        *[f"word declared {near}"] * (best in cues.declared),
    )
    features += ("declared unit",) * (near == "near" and best in ("percent", "physical") and best in cues.declared)
    if place != "cell":
        traits += [f"{near} {best} with {sign}", f"{near} {best} with cents {has_cents}"]
        traits += [f"{place} has {word}" for word in words]
    return [Vote(_KIND_OF[best], features, cues.words[best])], traits
