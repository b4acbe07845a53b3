import pytest

from pytheas_core.errors import BadHint
from pytheas_core.model import ColumnHint, Hints
from tests.tables.helpers import table_of


def test_a_rename_collides_with_nothing():
    renames = {"a": ColumnHint(name="_row"), "b": ColumnHint(name="C")}
    table = table_of("a,b,c\n1,2,3", Hints(columns=renames))
    assert table.schema.names == ["row", "c_2", "c", "_row"]
    assert [column.key for column in table.reading.columns] == ["a", "b", "c"]
    with pytest.raises(BadHint, match="needs a letter"):
        table_of("a,b\n1,2", Hints(columns={"a": ColumnHint(name="?")}))


def test_a_column_needs_a_header_or_a_value():
    assert table_of("a,,,d,\n1,,3,,").schema.names == ["a", "column_3", "d", "_row"]
