import pytest

from tests.tables.helpers import kinds, table_of

ROWS = [["Item", "Price"], *([f"Hinge {letter}", "4.50"] for letter in "ABCDEFGHI")]


def under(line, **more):
    return table_of([*ROWS, [line]], last=10, footnotes=(11,), **more)


@pytest.mark.parametrize(
    "line",
    [
        "Record count: 40",
        "(1,200 rows affected)",
        "ERROR: canceling statement due to statement timeout",
        "ORA-01555: snapshot too old",
        "These results were truncated to 9 rows.",
    ],
)
def test_an_export_that_says_it_is_not_whole_is_asked_about(line):
    (doubt,) = under(line).doubts
    assert (doubt.kind, doubt.rows) == ("incomplete", (11,))
    assert kinds(under(line, hints=doubt.options[0].hints)) == []


@pytest.mark.parametrize(
    "line",
    ["Record count: 9", "Total rows: 10", "(4 rows)", "Based on 1,200 records", "Error: standard error of the mean"],
)
def test_a_count_that_fits_or_a_note_is_no_doubt(line):
    assert kinds(under(line)) == []
