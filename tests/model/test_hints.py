import json
import re
from dataclasses import fields

import numpy as np
import pytest
from pydantic import TypeAdapter

from pytheas_core.errors import BadHint
from pytheas_core.model import ColumnHint, Hints, Layout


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


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (Hints, {"date_order": "DMY"}, "Hints.date_order cannot be 'DMY'. Give 'dmy', 'mdy' or 'ymd'."),
        (Hints, {"usual_decimal": "comma"}, "Give '.' or ','."),
        (Hints, {"delimiter": b";"}, "Give a string."),
        (Hints, {"stray_quotes": "no"}, "Give True or False."),
        (Hints, {"layouts": Layout(first=1, last=2)}, "Give a tuple of layouts"),
        (Hints, {"layouts": (Layout(header=1, first=2, last=3),)}, "Layout.header cannot be 1."),
        (Hints, {"layouts": (Layout(first="2", last=3),)}, "Layout.first cannot be '2'."),
        (Hints, {"layouts": (Layout(first=2, last=3, columns=(1, 2, 3)),)}, "Give the first and last column"),
        (Hints, {"repairs": {"4": None}}, "by row number"),
        (Hints, {"repairs": {4: "a,b"}}, "Give a tuple of strings"),
        (Hints, {"totals": [9]}, "Give True or False by row number"),
        (Hints, {"columns": {"code": {"type": "text"}}}, "Give a ColumnHint"),
        (Hints, {"tables": {"1": Hints()}}, "by table number"),
        (ColumnHint, {"type": "int"}, "ColumnHint.type cannot be 'int'. Give 'integer', 'decimal',"),
        (ColumnHint, {"type": int}, "Give 'integer', 'decimal',"),
        (ColumnHint, {"missing": "-999"}, "Give a tuple of strings"),
        (ColumnHint, {"missing": (-999,)}, "Give a tuple of strings"),
    ],
)
def test_a_wrong_value_is_refused_with_what_to_give_instead(kind, given, message):
    with pytest.raises(BadHint, match=re.escape(message)):
        kind(**given)


@pytest.mark.parametrize(("kind", "name"), [(kind, each.name) for kind in (Hints, ColumnHint) for each in fields(kind)])
def test_every_field_is_checked(kind, name):
    with pytest.raises(BadHint, match=name):
        kind(**{name: object()})


def test_lists_and_numpy_integers_are_accepted():
    assert ColumnHint(missing=["-999"]) == ColumnHint(missing=("-999",))
    assert Hints(layouts=[Layout(header=[1], first=np.int64(2), last=9)], repairs={np.int64(4): ["a"]}).repairs[4]


def test_hints_combine_only_with_hints():
    with pytest.raises(TypeError, match="unsupported operand"):
        Hints() | {"date_order": "dmy"}


def test_stored_hints_parse_even_if_no_file_could_take_them():
    stored = {
        "encoding": "no such encoding",
        "delimiter": "",
        "layouts": [{"header": [0], "first": 9, "last": -1, "columns": [3, 1]}],
        "repairs": {"0": [], "4": None},
        "columns": {"": {"name": "", "missing": []}},
        "parts": {"": {"tables": {"0": {"totals": {"-1": False}}}}},
    }
    adapter = TypeAdapter(Hints)
    hints = adapter.validate_json(json.dumps(stored))
    assert hints.repairs == {0: (), 4: None}
    assert adapter.validate_json(adapter.dump_json(hints)) == hints
