"""Compare a table's columns with its feed's. What loses nothing gets a notice, and the rest a doubt."""

from collections.abc import Iterator
from dataclasses import replace

from pytheas_core.doubts import Doubt, Option
from pytheas_core.facts.grounds import same_currency
from pytheas_core.feeds.history import History
from pytheas_core.feeds.respelling import respellings
from pytheas_core.feeds.schema import holding, own_columns
from pytheas_core.hints import NO_HINTS, ColumnHint, Hints
from pytheas_core.reading.wording import show
from pytheas_core.tables.reading import Column, Meaning, TableReading
from pytheas_core.warehouse.columns import widen

# The kinds of doubt that say a table's columns differ from its feed's.
DRIFT_KINDS = frozenset({"rename", "type_change", "unit_change", "scale_change", "currency_change"})
_NO_HINT = ColumnHint()


def feed_hints(table: TableReading, history: History, pinned: Hints) -> Hints:
    """What the feed has to tell `interpret` about this table. It is empty when it would change nothing."""
    own = own_columns(table.columns)
    remembered = {column.key: history.remembered.columns.get(column.key, _NO_HINT) for column in own}
    taken = {key for key, hint in remembered.items() if hint.name in (None, key)}
    respelled = respellings(own, history.schema.columns)
    columns = {}
    for column in own:
        hint = remembered[column.key]
        hint = replace(hint, name=hint.name or respelled.get(column.key))
        # A file may have a column under both its old and its new name.
        hint = replace(hint, name=None) if hint.name in taken else hint
        taken.add(name := hint.name or column.name)
        known = history.schema.columns.get(name)
        if known and _lends_type(known, column) and not (hint.type or pinned.columns.get(column.key, hint).type):
            hint = replace(hint, type=known.type)
        retyped = column.type and hint.type not in (None, column.type)
        in_doubt = table.doubts and hint.type != "text" and hint != _NO_HINT
        if name != column.name or retyped or in_doubt or (hint.missing and column.type == "text"):
            columns[column.key] = hint
    return replace(history.schema.usual if table.doubts else NO_HINTS, columns=columns)


def drift_doubts(table: TableReading, history: History, hints: Hints) -> Iterator[Doubt]:
    # A column's own doubt comes first, since its answer decides the type.
    unsettled = {doubt.column for doubt in table.doubts}
    # A title's scale is that of every column, so each change is asked about once.
    changes: dict[str, Doubt] = {}
    for column in own_columns(table.columns):
        known = history.schema.columns.get(column.name)
        if not (known and known.type and column.type) or column.position in unsettled:
            continue
        if widen(known, column) is None:
            # A type that a person chose is no accident. The column is text until the feed's tables agree.
            if hints.columns.get(column.key, _NO_HINT).type != column.type:
                yield _type_change(column, known, history)
        elif column.type != "text":
            if _unit_changed(column, history) and _unit_key(column) not in hints.answers:
                yield _unit_change(column, history)
            if known.type != "text":
                changes = dict(_meaning_changes(column, history)) | changes
        else:
            changes = dict(_row_scale_changes(column, history)) | changes
    yield from (doubt for key, doubt in changes.items() if key not in hints.answers)


def drift_notices(table: TableReading, history: History) -> Iterator[str]:
    if history.latest is None:
        return
    known = history.schema.columns
    now, before = ([column.name for column in own_columns(each.columns)] for each in (table, history.latest.shape))
    present = set(now)
    if added := [name for name in now if name not in known]:
        yield f"New columns: {', '.join(added)}."
    if missing := [name for name in before if name not in present]:
        yield f"Missing columns, loaded as null: {', '.join(missing)}."
    headed = {key for header in history.schema.headers for key in header}
    for column in own_columns(table.columns):
        if column.key not in headed and column.key != column.name and column.name in known:
            yield f"{column.key} is loaded as {column.name}."
    if now != before and present == set(before):
        yield "The columns come in another order."
    for column in own_columns(table.columns):
        old = known.get(column.name, column)
        if old.type and old.type != column.type and (new := holding(old, column).type) != old.type:
            yield f"{column.name} widens from {old.type} to {new}."


def _lends_type(known: Column, column: Column) -> bool:
    """Text stays text. And a column that is only "yes", or only "n/a", is text until its feed says what it holds."""
    return known.type == "text" or (column.type == "text" and known.type not in (None, "integer"))


def _type_change(column: Column, known: Column, history: History) -> Doubt:
    as_text = Option("Make the feed's column text", Hints(columns={column.key: ColumnHint(type="text")}))
    as_before = Option(f"Read it as {known.type}", Hints(columns={column.key: ColumnHint(type=known.type)}))
    # Whole numbers are often references that one day get a letter. Amounts and dates stay what they are.
    options = (as_text, as_before) if known.type == "integer" else (as_before, as_text)
    return Doubt(
        kind="type_change",
        message=f"{column.name} holds {known.type} values in {history.feed.name}, but {column.type} values here.",
        column=column.position,
        options=(as_text,) if known.type in ("text", column.type) else options,
    )


def _unit_changed(column: Column, history: History) -> bool:
    """Leaving off a currency sign changes nothing, but 0.7 is not 0.7%."""
    units = history.schema.units[column.name]
    return column.unit not in units and ("%" in {column.unit, *units} or bool(column.unit and units - {None}))


def _unit_change(column: Column, history: History) -> Doubt:
    before = " or ".join(sorted(unit or "no unit" for unit in history.schema.units[column.name]))
    answer = Hints(answers={_unit_key(column): "load"})
    return Doubt(
        kind="unit_change",
        message=f"{column.name} was in {before} in {history.feed.name}, but is in {column.unit or 'no unit'} here.",
        column=column.position,
        options=(Option("Load the values as printed: each load's CSVW gives its unit", answer),),
    )


def _meaning_changes(column: Column, history: History) -> Iterator[tuple[str, Doubt]]:
    """Leaving off "in thousands" changes the scale, but leaving off "in euros" changes nothing."""
    now, earlier = column.meaning or Meaning(), history.schema.meanings[column.name]
    scales = {each.stated_scale or "no scale" for each in earlier}
    currencies = {each.stated_currency for each in earlier if each.stated_currency}
    changed = {}
    if (scale := now.stated_scale or "no scale") not in scales:
        changed["scale"] = scales, scale
    # A new sign in the cells is asked about as a change of unit.
    code = None if _unit_changed(column, history) else now.stated_currency
    if code and currencies and not any(same_currency(code, each) for each in currencies):
        changed["currency"] = currencies, code
    for what, (before, new) in changed.items():
        key, old = f"{what}:{new}", " or ".join(sorted(before))
        option = Option(f"Load the values as printed: each load's CSVW gives its {what}", Hints(answers={key: "load"}))
        message = f"The {what} of {column.name} changes from {old} in {history.feed.name} to {new} here."
        yield key, Doubt(kind=f"{what}_change", message=message, column=column.position, options=(option,))


def _row_scale_changes(column: Column, history: History) -> Iterator[tuple[str, Doubt]]:
    """A row that was "Revenue (£000)" is now "Revenue (£m)", or just "Revenue"."""
    now, earlier = column.meaning.row_scales if column.meaning else (), history.schema.meanings[column.name]
    before: dict[str, set[str]] = {}
    for label, scale in (pair for each in earlier for pair in each.row_scales):
        before.setdefault(label, set()).add(scale)
    # A table in which no row has a scale keeps no labels.
    if not now and all(each.row_scales for each in earlier):
        now = tuple((label, "") for label in before)
    changed = {label: scale for label, scale in now if scale not in before.get(label, {scale} if before else {""})}
    if changed:
        label, scale = next(iter(changed.items()))
        old = " or ".join(sorted(each or "no scale" for each in before.get(label, {""})))
        key = f"row_scales:{column.name}:{sorted(changed.items())}"
        option = Option("Load the values as printed: each row's label gives its scale", Hints(answers={key: "load"}))
        message = (
            f"The scale of the row {show(label)} changes from {old} in {history.feed.name} to {scale or 'no scale'}."
        )
        yield key, Doubt(kind="scale_change", message=message, column=column.position, options=(option,))


def _unit_key(column: Column) -> str:
    return f"unit:{column.name}:{column.unit}"
