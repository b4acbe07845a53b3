"""One column goes as another comes. That is held, with the mapping that seems likeliest."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from pytheas_core.doubts import Doubt, Option
from pytheas_core.feeds.history import History
from pytheas_core.feeds.names import words
from pytheas_core.feeds.routing import apart_key
from pytheas_core.feeds.schema import own_columns
from pytheas_core.hints import ColumnHint, Hints
from pytheas_core.tables.period import without_dates
from pytheas_core.tables.reading import Column, TableReading
from pytheas_core.warehouse.columns import widen

_ALIKE_NAMES = 0.75
# Past this many pairs of columns, only those in the same place are compared.
_MOST_PAIRS = 10_000

# Some values of each column, by name: of this table, and of the feed's last one.
Samples = Callable[[], tuple[Mapping[str, list[object]], Mapping[str, list[object]]]]


def rename_doubt(table: TableReading, history: History, hints: Hints, routed: bool, samples: Samples) -> Doubt | None:
    if history.latest is None:
        return None
    known, own = history.schema.columns, own_columns(table.columns)
    present = {column.name for column in own}
    decided = {key for key, hint in hints.columns.items() if hint.name}
    come = [column for column in own if column.name not in known and column.key not in decided]
    # Under a header, a column of no name holds strays, and is nobody's new name.
    come = [column for column in come if column.title or not table.layout.header]
    if not come:
        return None
    # Where the last table had them, since that is where a renamed column would stand.
    usual = {column.name: column for column in own_columns(history.latest.shape.columns)}
    gone = [usual.get(column.name, column) for column in own_columns(known.values()) if column.name not in present]

    gone = [column for column in gone if column.title or not any(each.title for each in usual.values())]
    # Next month's column is not a rename of last month's.
    periods = {_less_period(column) for column in gone} & {_less_period(column) for column in come} - {None}
    come, gone = ([column for column in side if _less_period(column) not in periods] for side in (come, gone))
    mapping = _suggest(come, gone, usual, samples) if come and gone else {}
    # A column that never had a value can be left behind, with nothing to join to its new name.
    lost = [
        each.name for each in gone if (each.name in usual and known[each.name].type) or each.name in mapping.values()
    ]
    if not (come and lost):
        return None

    def naming(names: Mapping[str, str]) -> Hints:
        return Hints(columns={column.key: ColumnHint(name=names.get(column.key, column.name)) for column in come})

    options = [Option("They are new columns", naming({}))]
    if mapping:
        pairs = _listed([f"{key} is {name}" for key, name in mapping.items()])
        options.insert(0, Option(f"Renamed: {pairs}", naming(mapping)))
    if routed:
        shared = len(present & known.keys())
        foreign = 2 * shared < len(own) and 2 * (shared + len(mapping)) <= max(len(own), len(usual))
        apart = Option("It is another kind of table: load it apart", Hints(answers={apart_key(table): "apart"}))
        options.insert(0 if foreign else len(options), apart)
    return Doubt(
        kind="rename",
        message=f"{history.feed.name} has {_listed(lost)}, but this table has {_listed([new.name for new in come])}.",
        rows=table.layout.header,
        column=come[0].position,
        options=tuple(options),
    )


def _suggest(
    come: Sequence[Column], gone: Sequence[Column], usual: Collection[str], samples: Samples
) -> dict[str, str]:
    """Pair new columns with lost ones of a like name, of the same place and like values, or of a type no other has."""
    types = Counter(column.type for column in (*come, *gone))
    new_values, old_values = samples()

    def score(new: Column, old: Column) -> float:
        fits = widen(old, new) is not None or {old.type, new.type} == {"text", "integer"}
        new_words, old_words = set(new.name.split("_")), set(old.name.split("_"))
        alike = SequenceMatcher(None, new.name, old.name).ratio()
        alike = max(alike, _ALIKE_NAMES) if new_words > old_words or old_words > new_words else alike
        like_values = _look_alike(new_values.get(new.name, []), old_values.get(old.name, []))
        in_place = old.name in usual and new.position == old.position and like_values
        lone_type = old.name in usual and new.type == old.type not in (None, "text") and types[new.type] == 2
        if not (fits and (alike >= _ALIKE_NAMES or in_place or lone_type)):
            return 0
        # A like name outweighs a like place. Like values, and then nearness, choose among like names.
        distance = abs((new.position or 0) - (old.position or 0))
        return alike + (alike >= _ALIKE_NAMES) + (in_place + lone_type + like_values) / 3 + 0.01 / (1 + distance)

    few = len(come) * len(gone) <= _MOST_PAIRS
    scored = [
        (score(new, old), new.key, old.name) for new in come for old in gone if few or new.position == old.position
    ]
    by_name: dict[str, str] = {}
    mapping: dict[str, str] = {}
    for points, key, name in sorted(scored, reverse=True):
        if points and key not in mapping and name not in by_name:
            mapping[key], by_name[name] = name, key
    return {column.key: mapping[column.key] for column in come if column.key in mapping}


def _look_alike(one: Sequence[object], other: Sequence[object]) -> bool:
    """Of about one length, and with about the same share of digits."""
    ones, others = ([str(value) for value in values if value is not None] for values in (one, other))
    if not (ones and others):
        return False
    short, long = sorted(fmean(map(len, texts)) for texts in (ones, others))
    fewer, more = sorted(fmean(map(str.isdigit, "".join(texts) or " ")) for texts in (ones, others))
    return long <= 2.5 * short and more - fewer < 0.3


def _less_period(column: Column) -> tuple[str, ...] | None:
    """The rest of a header that names a period."""
    has_period = sum(map(str.isalnum, without_dates(column.title))) < sum(map(str.isalnum, column.title))
    return words(column.title) if has_period else None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
