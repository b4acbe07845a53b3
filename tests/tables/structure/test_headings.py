import pytest

from pytheas_core.tables.structure.headings import header_paths
from tests.tables.helpers import table_of, values


@pytest.mark.parametrize(
    ("rows", "titles"),
    [
        ([",In,,Out,", "Port,Ships,Tonnes,Ships,Tonnes"], "Port|In/Ships|In/Tonnes|Out/Ships|Out/Tonnes"),
        (["Name,Score,,Rank", ",Maths,Art,"], "Name|Score/Maths|Score/Art|Rank"),
        (["2023,,2024,", "Men,,,Women", "n,%,n,n"], "2023/Men/n|2023/Men/%|2024/n|2024/Women/n"),
        ([",Amount,", "Name,(£),Date"], "Name|Amount/(£)|Date"),
        (["Port,In,", "PORT,Ships,"], "Port|In/Ships|"),
    ],
)
def test_upper_labels_span(rows, titles):
    cells = [row.split(",") for row in rows]
    assert "|".join(map("/".join, header_paths(cells, len(cells[0])))) == titles


def test_subheaders_become_groups():
    rows = "item,n\nloose,1\nEurope\nFrance\na,2\nSpain\nb,3\nAsia\n\nJapan\nc,4"
    table = table_of(rows, subheaders=(3, 4, 6, 8, 10))
    assert values(table, "_group") == [None, "Europe / France", "Europe / Spain", "Asia / Japan"]
    assert values(table, "_row") == [2, 5, 7, 11]


def test_a_group_without_rows_is_not_the_parent_of_all_that_follow():
    table = table_of("item,n\nA\na,1\nB\nC\nc,2\nD\nd,3", subheaders=(2, 4, 5, 7))
    assert values(table, "_group")[-1] == "D"
