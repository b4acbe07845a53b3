"""Whole files from labelled or invented tables: cut, decorated, damaged and stacked, with their labels kept true."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.learning.synthetic import changes, cuts, notes, tables
from pytheas_core.learning.synthetic.drafts import Draft, Line, Row, is_simple, unpad
from pytheas_core.learning.synthetic.values import Inventor

# Changes to a table, each with its probability.
Chances = dict[Callable[[Draft, Random], Draft], float]

_REAL: Chances = {
    cuts.start_later: 0.35,
    changes.shuffle: 0.15,
    cuts.shorten: 0.5,
    cuts.choose_columns: 0.5,
    cuts.drop_context: 0.35,
    cuts.drop_footnotes: 0.35,
    changes.add_context: 0.06,
    changes.add_footnotes: 0.06,
    changes.add_blanks: 0.08,
    changes.damage: 0.06,
    changes.add_subheaders: 0.05,
    changes.lower_stub: 0.07,
    changes.suppress: 0.12,
    changes.wrap_labels: 0.15,
    cuts.drop_subheaders: 0.15,
    changes.recase: 0.08,
    changes.add_subtitles: 0.1,
    changes.number_columns: 0.03,
    changes.run_on: 0.04,
    changes.add_remarks: 0.03,
    changes.unmerge: 0.15,
}
_INVENTED: Chances = {
    changes.add_context: 0.35,
    changes.add_footnotes: 0.25,
    changes.add_blanks: 0.08,
    changes.damage: 0.3,
    changes.suppress: 0.03,
    changes.empty_records: 0.06,
    changes.run_on: 0.03,
    changes.nil_records: 0.03,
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
    first, *rest = (_change(draft, random, _REAL) for draft in drafts)
    # Only a header or a title tells a table from the one above.
    return _file([first, *(draft for draft in rest if draft[0].kind in (LineClass.CONTEXT, LineClass.HEADER))], random)


def invent(random: Random) -> list[Draft]:
    inventor = Inventor(random)
    if inventor.chance(0.03):
        return [notes.prose(inventor)]
    if inventor.chance(0.02):
        return _spaced([tables.batch(inventor)], random)
    if inventor.chance(0.08):
        # One width throughout, so that only the words of a header show where its table starts.
        kind, width = random.choice([tables.roster, tables.records]), random.randint(2, 7)
        stack = [kind(inventor, width) for _ in range(random.choice([1, 2, 2, 2]))]
        return _spaced(stack, random)
    drafts = [tables.table(inventor) for _ in range(random.choice([1] * 12 + [2, 2, 2, 3]))]
    drafts = [_change(draft, random, _INVENTED) for draft in drafts]
    if inventor.chance(0.05):
        drafts = [cuts.start_later(drafts[0], random) for _ in range(random.randint(2, 5))]
    if len(drafts) > 1 and inventor.chance(0.5):
        titles = ([inventor.phrase(1, 3, known=0.3).capitalize()] for _ in drafts)
        drafts = [
            [Line(LineClass.CONTEXT, title), *cuts.drop_notes(draft)]
            for title, draft in zip(titles, drafts, strict=True)
        ]
    return _file(drafts, random)


def _file(drafts: list[Draft], random: Random) -> list[Draft]:
    if len(drafts) > 1:
        gap = random.choice([0, 0, 1, 1, 1, 2])
        drafts = [cuts.shorten(draft, random) for draft in drafts]
        drafts = [[replace(draft[0], blanks_above=gap), *draft[1:]] for draft in drafts]
    elif random.random() < 0.16 and is_simple(drafts[0]):
        drafts = [random.choice([cuts.drop_header] * 3 + [cuts.drop_body] * 2)(drafts[0], random)]
    return _spaced(drafts, random)


def _spaced(drafts: list[Draft], random: Random) -> list[Draft]:
    """With the margin, the padding and the blank rows of one way of saving a file."""
    width = max(len(line.cells) for draft in drafts for line in draft)
    margin = [""] * (random.random() < 0.05)
    fit: Callable[[Row], Row] = random.choice([lambda row: row + [""] * (width - len(row))] * 2 + [list, unpad])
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
