"""The questions about which of a file's columns are the declared ones."""

from collections.abc import Iterator, Mapping, Sequence

from pytheas_core.model import (
    DATE_TYPES,
    ColumnHint,
    Declaration,
    DeclaredColumn,
    Doubt,
    Hints,
    MatchEvidence,
    Option,
    match_key,
)
from pytheas_core.reading import quote_cell
from pytheas_core.tables.conform.matching import ColumnMatch
from pytheas_core.tables.conform.sources import Source

_MAX_OFFERED = 5


def match_doubts(matches: Sequence[ColumnMatch], declaration: Declaration, digest: str) -> Iterator[Doubt]:
    """A doubt for each match that is not sure. `digest` is that of the table's header."""
    # A table that lacks a required column may be another table, about which nothing more need be asked.
    lacking = [match for match in matches if match.column.required and not match.source]
    for match in lacking[:1] or matches:
        if match.is_sure:
            continue
        name, offered = match.column.name, [*filter(None, [match.source]), *match.others][:_MAX_OFFERED]
        options = [Option(f"{_named(each)} is {name}", _answer(name, each, offered)) for each in offered]
        if match.column.required:
            options.append(Option("It is another table: load it into a feed of its own", Hints(apart={digest: True})))
        else:
            empty = Option(f"The file has no {name}: leave it empty", _answer(name, None, offered))
            options.insert(len(options) if match.source else 0, empty)
        if match.column.required and not match.source:
            # None of them is likely, so none is suggested.
            options.insert(0, options.pop())
        maybe = f" It may be {' or '.join(map(_named, offered))}." if offered else ""
        yield Doubt(
            kind="match",
            message=f"No column is surely the {name} of {declaration.name}.{maybe}",
            column=offered[0].plan.position if offered else None,
            options=tuple(options),
        )


def cells_doubt(source: Source, cells: DeclaredColumn) -> Doubt:
    """The doubt whether a column that matches no declared one holds values to turn into rows."""
    key = match_key(source.spelling, cells.name)
    options = (
        Option("It holds something else: keep it in _extra", Hints(usual_matches={key: "different"})),
        Option(f"It holds values of {cells.name}", Hints(usual_matches={key: "same"})),
    )
    return Doubt(
        kind="match",
        message=f"{_named(source)} matches no declared column. It may or may not hold values of {cells.name}.",
        column=source.plan.position,
        options=options,
    )


def months_doubts(takers: Mapping[Source, DeclaredColumn], hints: Hints) -> Iterator[Doubt]:
    """A doubt for each column of dates whose source has months. Only a person may make up their day."""
    for source, column in takers.items():
        is_answered = hints.columns.get(source.key, ColumnHint()).months is not None
        if is_answered or column.type not in DATE_TYPES or not source.has_months():
            continue
        answers = {"Read a month as its first day, and keep the text in _marks": True, "They are invalid": False}
        yield Doubt(
            kind="months",
            message=f"{column.name} is a date, but {_named(source)} has months with no day.",
            column=source.plan.position,
            options=tuple(
                Option(label, Hints(columns={source.key: ColumnHint(months=each)})) for label, each in answers.items()
            ),
        )


def _answer(name: str, chosen: Source | None, offered: Sequence[Source]) -> Hints:
    """The answer binds this table. For the feed, it settles the spellings that the reviewer chose between."""
    known: dict[str, MatchEvidence] = {
        match_key(each.spelling, name): "same" if each is chosen else "different" for each in offered
    }
    return Hints(matches={name: chosen.key if chosen else ""}, usual_matches=known)


def _named(source: Source) -> str:
    return quote_cell(source.title) if source.title else f"Column {source.plan.position}"
