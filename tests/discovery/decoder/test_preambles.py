from pytheas_core.discovery import find_tables, load_model
from pytheas_core.discovery.decoder import LineEvidence
from pytheas_core.discovery.outline import Outline
from pytheas_core.reading import Grid

TABLE = [
    ["Day", "Payee", "Kind", "Paid", "Balance", "Ref"],
    *(
        [f"2024-03-{day:02}", "Alder Tools", "Card", f"{day * 7}.50", f"{900 - day}.25", f"R{day}"]
        for day in range(1, 13)
    ),
]


def settings_of(rows):
    return LineEvidence.of(Outline.of(Grid.of(rows))).settings.nonzero()[0].tolist()


def test_keys_with_values_of_many_kinds_are_context():
    rows = [["Printed", "4/2/24"], ["Zone", "Europe/Dublin"], ["Account", "5150"], ["Owner", "Alder"], ["Owner", "Elm"]]
    (found,) = find_tables(Grid.of([*rows, [""], *TABLE]), load_model())
    assert (found.layout.context, found.layout.header, found.confidence >= 0.95) == ((1, 2, 3, 4, 5), (7,), True)


def test_a_row_of_keys_and_values_is_no_part_of_the_header_under_it():
    row = ["Account", "6200009999", "Kind", "Current", "From", "2024-03-01"]
    (found,) = find_tables(Grid.of([row, *TABLE]), load_model())
    assert (found.layout.context, found.layout.header, found.confidence >= 0.95) == ((1,), (2,), True)


def test_a_narrow_table_and_a_header_of_years_are_left_to_the_model():
    assert (
        settings_of([["Kind", "Count"], *([kind, "12"] for kind in ("Card", "Cash", "Cheque", "Wire")), *TABLE]) == []
    )
    assert settings_of([["Budget", "2023", "Budget", "2024", "Budget", "2025"], *TABLE]) == []
