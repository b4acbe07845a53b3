"""A column whose unit, scale or currency is not its feed's. Its values load as printed, once a person has seen it."""

from collections.abc import Iterator

from pytheas_core.facts import same_currency
from pytheas_core.feeds.schema.history import FeedHistory
from pytheas_core.model import SHOWN_PERCENT_NOTE, SHOWN_SCALE_NOTE, Column, Doubt, Hints, Meaning, Option
from pytheas_core.reading import quote_cell

_AS_SHOWN = "sheet_formats"


def unit_doubts(column: Column, known: Column, history: FeedHistory) -> Iterator[tuple[str, Doubt]]:
    """Each with the key of its answer. A title's scale is that of every column, so those share a key."""
    if column.type == "text":
        yield from _row_scale_changes(column, history)
        return
    if _was_loaded_as_stored(column, known, history):
        yield _AS_SHOWN, _stored_scale_change(column, history)
    elif _unit_changed(column, history):
        yield _unit_key(column), _unit_change(column, history)
    if known.type != "text":
        yield from _meaning_changes(column, history)


def _was_loaded_as_stored(column: Column, known: Column, history: FeedHistory) -> bool:
    """Whether the feed may hold a sheet's stored numbers, as 0.3.1 loaded them: 0.125 for 12.5%, or 5000 for 5."""
    new_notes = set(column.notes) - history.schema.notes[column.name]
    if SHOWN_PERCENT_NOTE in new_notes:
        return "%" not in history.schema.units[column.name]
    return SHOWN_SCALE_NOTE in new_notes and known.digits > column.digits


def _stored_scale_change(column: Column, history: FeedHistory) -> Doubt:
    return Doubt(
        kind="scale_change",
        message=f"{column.name} is read as its sheet shows it, as a percentage or in thousands. Earlier files of "
        f"{history.name} may have been loaded on the stored scale, such as 0.125 for 12.5%. Run `pytheas reprocess` "
        "on them and then accept, so that all are on one scale.",
        column=column.position,
        options=(Option("Load the values as shown, beside the earlier ones", Hints(answers={_AS_SHOWN: "load"})),),
    )


def _unit_changed(column: Column, history: FeedHistory) -> bool:
    """Leaving off a currency sign changes nothing, but 0.7 is not 0.7%."""
    units = history.schema.units[column.name]
    return column.unit not in units and ("%" in {column.unit, *units} or bool(column.unit and units - {None}))


def _unit_change(column: Column, history: FeedHistory) -> Doubt:
    before = " or ".join(sorted(unit or "no unit" for unit in history.schema.units[column.name]))
    answer = Hints(answers={_unit_key(column): "load"})
    return Doubt(
        kind="unit_change",
        message=f"{column.name} was in {before} in {history.name}, but is in {column.unit or 'no unit'} here.",
        column=column.position,
        options=(Option("Load the values as printed: each load's CSVW gives its unit", answer),),
    )


def _meaning_changes(column: Column, history: FeedHistory) -> Iterator[tuple[str, Doubt]]:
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
    units = {each.stated_unit for each in earlier if each.stated_unit}
    if now.stated_unit and units and now.stated_unit not in units:
        changed["unit"] = units, now.stated_unit
    for what, (before, new) in changed.items():
        key, old = f"{what}:{new}", " or ".join(sorted(before))
        option = Option(f"Load the values as printed: each load's CSVW gives its {what}", Hints(answers={key: "load"}))
        message = f"The {what} of {column.name} changes from {old} in {history.name} to {new} here."
        yield key, Doubt(kind=f"{what}_change", message=message, column=column.position, options=(option,))


def _row_scale_changes(column: Column, history: FeedHistory) -> Iterator[tuple[str, Doubt]]:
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
            f"The scale of the row {quote_cell(label)} changes from {old} in {history.name} to {scale or 'no scale'}."
        )
        yield key, Doubt(kind="scale_change", message=message, column=column.position, options=(option,))


def _unit_key(column: Column) -> str:
    return f"unit:{column.name}:{column.unit}"
