"""Variants of labelled tables: cut, stripped, decorated, damaged and stacked, with their labels kept true."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning import changes
from pytheas_core.learning.drafts import Draft, Line, Row
from pytheas_core.learning.invent import Inventor

# Changes to a table, each with its probability.
Chances = dict[Callable[[Draft, Random], Draft], float]

_REAL: Chances = {
    changes.start_later: 0.35,
    changes.shorten: 0.5,
    changes.choose_columns: 0.5,
    changes.drop_context: 0.35,
    changes.drop_footnotes: 0.35,
    changes.add_context: 0.06,
    changes.add_footnotes: 0.06,
    changes.add_blanks: 0.08,
    changes.damage: 0.06,
    changes.add_subheaders: 0.05,
    changes.lower_stub: 0.07,
    changes.suppress: 0.12,
    changes.wrap_labels: 0.15,
    changes.add_rules: 0.02,
    changes.drop_subheaders: 0.15,
    changes.recase: 0.08,
}
_INVENTED: Chances = {
    changes.add_context: 0.35,
    changes.add_footnotes: 0.25,
    changes.add_blanks: 0.08,
    changes.damage: 0.3,
    changes.suppress: 0.03,
    changes.empty_records: 0.06,
}


def vary(own: Sequence[Draft], others: Sequence[Draft], random: Random) -> list[Draft]:
    """A new file from one file's tables, at times stacked with some of the `others`."""
    start = random.randrange(len(own))
    drafts = list(own[start : start + random.choice([1, 2, 3])])
    if random.random() < 0.15:
        drafts[0] = changes.borrow_notes(drafts[0], random.choice(others))
    if len(drafts) == 1 and random.random() < 0.3:
        if random.random() < 0.4:
            drafts *= random.choice([2, 2, 3])
        else:
            drafts.insert(random.randint(0, 1), random.choice(others))
    return _file([_change(draft, random, _REAL) for draft in drafts], random)


def invent(random: Random) -> list[Draft]:
    inventor = Inventor(random)
    if inventor.chance(0.03):
        return [inventor.prose()]
    drafts = [inventor.table() for _ in range(random.choice([1] * 12 + [2, 2, 2, 3]))]
    drafts = [_change(draft, random, _INVENTED) for draft in drafts]
    if inventor.chance(0.05):
        drafts = [changes.start_later(drafts[0], random) for _ in range(random.randint(2, 5))]
    if len(drafts) > 1 and inventor.chance(0.5):
        titles = ([inventor.phrase(1, 3, known=0.3).capitalize()] for _ in drafts)
        drafts = [
            [Line(LineClass.CONTEXT, title), *changes.drop_notes(draft)]
            for title, draft in zip(titles, drafts, strict=True)
        ]
    return _file(drafts, random)


def _file(drafts: list[Draft], random: Random) -> list[Draft]:
    if len(drafts) > 1:
        gap = random.choice([0, 0, 1, 1, 1, 2])
        drafts = [changes.shorten(draft, random) for draft in drafts]
        drafts = [[replace(draft[0], blanks_above=gap), *draft[1:]] for draft in drafts]
    elif random.random() < 0.16 and changes.is_simple(drafts[0]):
        drafts = [random.choice([changes.drop_header] * 3 + [changes.drop_body] * 2)(drafts[0], random)]
    width = max(len(line.cells) for draft in drafts for line in draft)
    margin = [""] * (random.random() < 0.05)
    fit: Callable[[Row], Row] = random.choice([lambda row: row + [""] * (width - len(row))] * 2 + [list, changes.unpad])
    spacing = random.choices([None, 0, 1], [85, 13, 2])[0]
    return [
        [Line(line.kind, margin + fit(line.cells), line.blanks_above if spacing is None else spacing) for line in draft]
        for draft in drafts
    ]


def _change(draft: Draft, random: Random, chances: Chances) -> Draft:
    for change, chance in chances.items():
        if random.random() < chance:
            draft = change(draft, random)
    return draft
