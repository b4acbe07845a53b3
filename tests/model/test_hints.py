from pytheas_core.model import ColumnHint, Hints


def test_later_hints_win_and_leave_the_rest():
    settings = Hints(encoding="cp1252", date_order="dmy", columns={"paid": ColumnHint(type="date")})
    decision = Hints(date_order="mdy", columns={"paid": ColumnHint(name="paid_on")}, repairs={4: None})
    assert settings | decision == Hints(
        encoding="cp1252",
        date_order="mdy",
        columns={"paid": ColumnHint(name="paid_on", type="date")},
        repairs={4: None},
    )


def test_hints_for_one_table_do_not_reach_another():
    hints = Hints(delimiter=";", date_order="mdy").only_for("March", 2)
    assert hints.for_part("March").for_table(2).date_order == "mdy"
    assert hints.for_part("March").for_table(1).date_order is None
    assert hints.for_part("March").delimiter == ";"
    assert hints.for_part("April").delimiter is None
