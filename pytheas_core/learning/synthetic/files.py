"""Make whole files from labelled or synthetic tables, which are cut, decorated, damaged and stacked at random."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from pytheas_core.discovery import LineClass
from pytheas_core.learning.synthetic import changes, cuts, notes, table_kinds
from pytheas_core.learning.synthetic.lines import LabelledLine, Row, TableLines, is_simple, unpad
from pytheas_core.learning.synthetic.values import ValueGenerator

# Augmentations of a table, each with its probability.
Augmentations = dict[Callable[[TableLines, Random], TableLines], float]

_FOR_REAL: Augmentations = {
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
    changes.lower_first_heading: 0.07,
    changes.suppress: 0.12,
    changes.wrap_labels: 0.15,
    cuts.drop_subheaders: 0.15,
    changes.recase: 0.08,
    changes.add_subtitles: 0.1,
    changes.number_columns: 0.03,
    changes.continue_text: 0.04,
    changes.add_remarks: 0.03,
    changes.unmerge: 0.15,
}
_FOR_SYNTHETIC: Augmentations = {
    changes.add_context: 0.35,
    changes.add_footnotes: 0.25,
    changes.add_blanks: 0.08,
    changes.damage: 0.3,
    changes.suppress: 0.03,
    changes.empty_records: 0.06,
    changes.continue_text: 0.03,
    changes.nil_records: 0.03,
}


def augment(own: Sequence[TableLines], others: Sequence[TableLines], random: Random) -> list[TableLines]:
    """Return the tables of a new file, made from one file's `own` tables and at times from one of the `others`."""
    start = random.randrange(len(own))
    tables = list(own[start : start + random.choice([1, 2, 3])])
    if random.random() < 0.15:
        tables[0] = changes.borrow_notes(tables[0], random.choice(others))
    if len(tables) == 1 and random.random() < 0.3:
        if random.random() < 0.4:
            tables *= random.choice([2, 2, 3])
        else:
            tables.insert(random.randint(0, 1), random.choice(others))
    first, *rest = (_change(table, random, _FOR_REAL) for table in tables)
    # A later table is kept only if a header or a title separates it from the one above.
    return _file([first, *(table for table in rest if table[0].kind in (LineClass.CONTEXT, LineClass.HEADER))], random)


def generate_file(random: Random) -> list[TableLines]:
    """Return the tables of a wholly synthetic file."""
    generator = ValueGenerator(random)
    if generator.chance(0.03):
        return [notes.prose(generator)]
    if generator.chance(0.02):
        return _spaced([table_kinds.typed_records(generator)], random)
    if generator.chance(0.08):
        # All the tables have one width, so that only the words of a header show where its table starts.
        kind, width = random.choice([table_kinds.roster, table_kinds.records]), random.randint(2, 7)
        stack = [kind(generator, width) for _ in range(random.choice([1, 2, 2, 2]))]
        return _spaced(stack, random)
    tables = [table_kinds.any_table(generator) for _ in range(random.choice([1] * 12 + [2, 2, 2, 3]))]
    tables = [_change(table, random, _FOR_SYNTHETIC) for table in tables]
    if generator.chance(0.05):
        tables = [cuts.start_later(tables[0], random) for _ in range(random.randint(2, 5))]
    if len(tables) > 1 and generator.chance(0.5):
        titles = ([generator.phrase(1, 3, known=0.3).capitalize()] for _ in tables)
        tables = [
            [LabelledLine(LineClass.CONTEXT, title), *cuts.drop_notes(table)]
            for title, table in zip(titles, tables, strict=True)
        ]
    return _file(tables, random)


def _file(tables: list[TableLines], random: Random) -> list[TableLines]:
    if len(tables) > 1:
        gap = random.choice([0, 0, 1, 1, 1, 2])
        tables = [cuts.shorten(table, random) for table in tables]
        tables = [[replace(table[0], blanks_above=gap), *table[1:]] for table in tables]
    elif random.random() < 0.16 and is_simple(tables[0]):
        tables = [random.choice([cuts.drop_header] * 3 + [cuts.drop_body] * 2)(tables[0], random)]
    return _spaced(tables, random)


def _spaced(tables: list[TableLines], random: Random) -> list[TableLines]:
    """Return the tables with a margin, padding and blank rows chosen at random, as different programs save them."""
    width = max(len(line.cells) for table in tables for line in table)
    margin = [""] * (random.random() < 0.05)
    fit: Callable[[Row], Row] = random.choice([lambda row: row + [""] * (width - len(row))] * 2 + [list, unpad])
    spacing = random.choices([None, 0, 1], [85, 13, 2])[0]
    return [
        [
            LabelledLine(line.kind, margin + fit(line.cells), line.blanks_above if spacing is None else spacing)
            for line in table
        ]
        for table in tables
    ]


def _change(table: TableLines, random: Random, augmentations: Augmentations) -> TableLines:
    for change, chance in augmentations.items():
        if random.random() < chance:
            table = change(table, random)
    return table
