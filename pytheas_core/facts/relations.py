"""Find the tuples of a relation that the settings declare, by reading a table and its prose together.

The table may say where a sample was taken, and the prose may say what rock is found there. Each of those statements is
a link, and the place that they share is a bridge. Every link and every tuple is a true-or-false variable in a factor
graph, where a factor makes a tuple follow from two links with the same bridge.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pytheas_core.facts.inference import FactorGroup, marginals
from pytheas_core.facts.passage import Prose
from pytheas_core.model import TableReading
from pytheas_core.reading import Grid, batch_to_rows
from pytheas_core.tables import header_paths, line_of, positions_of

if TYPE_CHECKING:
    from pytheas_core.settings import Relation

# The log odds of a link, by where its two words stand. They are set and not learned, since each user's relation is new.
_IN_RECORD = 5.0
_UNDER_TITLE = 2.5
_IN_CLAUSE = 3.5
_IN_NEXT_SENTENCE = 1.0
# This is added to a link in a clause for each word between its two ends.
_PER_WORD = -0.08
# The log odds of a tuple that no link states outright.
_UNSUPPORTED = -5.0
# The factor over (link in the table, link in the prose, tuple). Where both links hold, it reverses the tuple's odds.
_JOIN = np.zeros((2, 2, 2))
_JOIN[1, 1] = _UNSUPPORTED, -_UNSUPPORTED
# A tuple is returned if it is more likely than not.
_MIN_PROBABILITY = 0.5
# A join binds its variables tightly, which makes a chain mix slowly, so the sampler runs many short chains.
_SWEEPS, _CHAINS = 6, 128
# Arguments that head the columns are looked for in this many rows at the top of the table.
_HEAD_ROWS = 12
# A negation counts if it stands this many characters before a phrase, or this many words before a clause's link.
_NEGATION_CHARACTERS, _NEGATION_WORDS = 24, 2

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z(])")
_CLAUSE_BREAK = re.compile(r";|\b(?:whereas|while|but)\b|, and (?=\S+ (?:is|are|was|were|has|have)\b)")
_PREPOSITION = re.compile(r" (?:at|of|in|from|near) (?:the )?")
_NEGATION = re.compile(r"\b(?:not|no|never|unlike|rather than|instead of|without|lacks?|absent)\b|n't", re.IGNORECASE)
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|These|This|There)\b")


@dataclass(frozen=True)
class RelationTuple:
    """One instance of a relation, such as `rock_type(KV-1, gneiss)`, with the texts that it rests on."""

    relation: str
    # The two arguments by their names, as printed.
    arguments: dict[str, str]
    probability: float
    # The row that names the first argument, if the table does.
    row: int | None
    # The label that joined the table to the prose, if one did.
    through: str | None
    quotes: tuple[str, ...]


class _WordLink(NamedTuple):
    """Two words that a row or a sentence puts together, with the log odds that they are related."""

    one: str
    other: str
    odds: float
    quote: str
    row: int | None = None


class _WordList:
    """A word list, in which `*` stands for the rest of a word."""

    def __init__(self, words: Iterable[str]) -> None:
        forms = (re.escape(word).replace(r"\*", r"[\w-]*") for word in sorted(words, key=len, reverse=True))
        self.pattern = re.compile(rf"(?<![\w-])({'|'.join(forms) or '(?!)'})s?(?![\w-])", re.IGNORECASE)

    def find_in(self, texts: Iterable[str]) -> list[str]:
        """Return the distinct words of the list that occur in the texts, as printed."""
        return list(dict.fromkeys(found for text in texts for found in self.pattern.findall(text)))


def find_tuples(relation: "Relation", grid: Grid, table: TableReading, prose: Prose) -> list[RelationTuple]:
    """Return the tuples of a relation that a table and its prose make more likely than not."""
    firsts, seconds = map(_WordList, relation.arguments.values())
    lines = [*reversed(prose.above), *prose.below]
    text, listed = "\n".join(lines), _WordList(relation.through)

    @lru_cache(maxsize=1 << 12)
    def bridges(label: str) -> list[str]:
        """Return the bridges in a label: the words in `through`, or without those any name that the prose has."""
        if relation.through:
            return listed.find_in([label])
        named = label[0].isupper() and len(label) > 1 and label in text
        return [label] if named and not (firsts.find_in([label]) or seconds.find_in([label])) else []

    direct: list[_WordLink] = []
    in_table: dict[tuple[str, str], _WordLink] = {}
    rows: dict[str, int] = {}
    for row, labels in _table_records(grid, table, firsts):
        for first in firsts.find_in(labels):
            quote = " | ".join(labels)
            rows.setdefault(first, row)
            direct += [_WordLink(first, second, _IN_RECORD, quote, row) for second in seconds.find_in(labels)]
            for bridge in (bridge for label in labels for bridge in bridges(label)):
                in_table.setdefault((first, bridge), _WordLink(first, bridge, _IN_RECORD, quote, row))
    # If no record has a bridge, a single bridge in the title applies to them all.
    if not in_table and len(titled := listed.find_in([prose.title])) == 1:
        in_table = {
            (each, titled[0]): _WordLink(each, titled[0], _UNDER_TITLE, prose.title, rows[each]) for each in rows
        }
    direct += _prose_links(lines, firsts, seconds)
    in_prose = _prose_links(lines, _WordList({*relation.through, *(bridge for _, bridge in in_table)}), seconds)
    return _infer_tuples(relation, direct, list(in_table.values()), list(in_prose))


def _table_records(grid: Grid, table: TableReading, firsts: _WordList) -> Iterator[tuple[int, list[str]]]:
    """Yield the row number and labels of each record: a row with its subheader, or the labels above a column."""
    layout, positions = table.layout, positions_of(grid, table.layout)
    top = min((*layout.header, layout.first))
    # A row over the header, such as "Location, Zhunuo", may have been taken for a title.
    if top - 1 in layout.context and sum(map(bool, grid.rows(top - 1, top - 1)[0])) > 1:
        top -= 1
    rows = (
        (number, [line_of([cell]) for cell in cells[positions.start - 1 : positions.stop - 1]])
        for batch in grid.batches(top, layout.last)
        for number, cells in enumerate(batch_to_rows(batch.cells), batch.first)
    )
    head: list[list[str]] = []
    group: list[str] = []
    # The row in which the first arguments head the columns, if they do.
    argument_row = None
    for number, cells in rows:
        labels = [cell for cell in cells if any(map(str.isalpha, cell)) or firsts.pattern.fullmatch(cell)]
        if number < top + _HEAD_ROWS and (number < layout.first or len(labels) > 1):
            head.append(cells + [""] * (len(positions) - len(cells)))
        if number < top + _HEAD_ROWS and (
            len(firsts.find_in(labels)) > 1 or (number < layout.first and firsts.find_in(labels))
        ):
            argument_row = argument_row or number
        elif number in layout.subheaders:
            group = labels
        elif number >= layout.first:
            yield number, group + labels
    if argument_row:
        yield from ((argument_row, list(path)) for path in header_paths(head, len(positions)))


def _prose_links(lines: Sequence[str], subjects: _WordList, objects: _WordList) -> Iterator[_WordLink]:
    """Yield the links within each clause, and those of a sentence such as "It is basalt" to the one before it."""
    for line in lines:
        previous: list[str] = []
        for sentence in _SENTENCE_BREAK.split(line):
            for clause in _CLAUSE_BREAK.split(sentence):
                yield from (_WordLink(*link, sentence) for link in _clause_links(clause, subjects, objects))
            named = subjects.find_in([sentence])
            if not named and _REFERS_BACK.match(sentence) and not _NEGATION.search(sentence):
                yield from (
                    _WordLink(*pair, _IN_NEXT_SENTENCE, sentence)
                    for pair in product(previous, objects.find_in([sentence]))
                )
            previous = named


def _clause_links(clause: str, subjects: _WordList, objects: _WordList) -> Iterator[tuple[str, str, float]]:
    """Yield the subject, object and log odds of each link in a clause.

    A run of subjects goes with the run of objects beside it, as in "A and B are granite, and C is basalt".
    """
    mentions = [(match, words is subjects) for words in (subjects, objects) for match in words.pattern.finditer(clause)]
    mentions.sort(key=lambda each: each[0].start())
    # "The basalt at Ulm" is a pair wherever it stands.
    for (one, is_subject), (other, next_is_subject) in list(pairwise(mentions)):
        if next_is_subject and not is_subject and _PREPOSITION.fullmatch(clause, one.end(), other.start()):
            followed = re.match(r",| and\b", clause[other.end() :])
            if not (followed or _NEGATION.search(clause[max(one.start() - _NEGATION_CHARACTERS, 0) : one.start()])):
                yield other[1], one[1], _IN_CLAUSE
                mentions = [each for each in mentions if each[0] not in (one, other)]
    runs = [(side, [match for match, _ in run]) for side, run in groupby(mentions, key=lambda each: each[1])]
    for (subject_first, left), (_, right) in zip(runs[::2], runs[1::2], strict=False):
        in_order = "respectively" in clause and len(left) == len(right)
        for one, other in zip(left, right, strict=True) if in_order else product(left, right):
            gap = clause[one.end() : other.start()]
            if not _NEGATION.search(" ".join([*clause[: one.start()].split()[-_NEGATION_WORDS:], gap])):
                pair = (one[1], other[1]) if subject_first else (other[1], one[1])
                yield *pair, _IN_CLAUSE + _PER_WORD * len(gap.split())


def _infer_tuples(
    relation: "Relation", direct: list[_WordLink], in_table: list[_WordLink], in_prose: list[_WordLink]
) -> list[RelationTuple]:
    """Return the likely tuples, among those that are stated directly or that join a table's link to the prose's."""
    by_bridge: dict[str, list[int]] = {}
    for index, link in enumerate(in_prose, len(in_table)):
        by_bridge.setdefault(link.one.casefold(), []).append(index)
    links = in_table + in_prose
    # For each tuple: its direct links, and the indices of each pair of links that join to give it.
    found: dict[tuple[str, str], tuple[list[_WordLink], list[tuple[int, int]]]] = {}
    for link in direct:
        found.setdefault((link.one.casefold(), link.other.casefold()), ([], []))[0].append(link)
    for index, link in enumerate(in_table):
        for other in by_bridge.get(link.other.casefold(), ()):
            found.setdefault((link.one.casefold(), links[other].other.casefold()), ([], []))[1].append((index, other))

    # A tuple that is stated outright needs no join. The tuples come first, so that each chain
    # starts by sampling them from their links.
    odds = [max((link.odds for link in stated), default=_UNSUPPORTED) for stated, _ in found.values()]
    odds += [link.odds for link in links]
    joins = [
        (one + len(found), other + len(found), place)
        for place, (stated, pairs) in enumerate(found.values())
        if not stated
        for one, other in pairs
    ]
    scores = np.column_stack([np.zeros(len(odds)), odds])
    factors = [FactorGroup(np.array(joins, np.intp), _JOIN)]
    probabilities = marginals(scores, factors, sweeps=_SWEEPS, chains=_CHAINS)[:, 1].tolist()

    tuples = []
    for (stated, pairs), probability in zip(found.values(), probabilities, strict=False):
        if probability > _MIN_PROBABILITY:
            path = [max(stated, key=lambda link: link.odds)] if stated else [links[index] for index in pairs[0]]
            arguments = dict(zip(relation.arguments, (path[0].one, path[-1].other), strict=True))
            through = None if stated else path[0].other
            quotes = tuple(link.quote for link in path)
            tuples.append(RelationTuple(relation.name, arguments, probability, path[0].row, through, quotes))
    return tuples
