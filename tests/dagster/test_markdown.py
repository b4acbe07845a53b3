from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pytheas_dagster import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@given(st.text("ab _*`|[]()<>!#&;~\n:/.-", max_size=30))
@example("![x](http://example.test/x.png) <b>bold</b> &amp; a_b_ _c_")
def test_a_cell_renders_as_the_text_that_it_holds(text):
    tokens = PARSER.parse(markdown.table(("a", "b"), [(text, "end")]).value)
    _, _, cell, end = (token.children for token in tokens if token.type == "inline")
    assert {child.type for child in cell} <= {"text", "code_inline"}
    assert "".join(child.content for child in cell) == " ".join(text.split())
    assert end[0].content == "end"


def test_addresses_do_not_become_links():
    for address in ("www.example.test", "https://example.test", "sales@example.test"):
        assert f"` {address} `" in markdown.table(("a",), [(address,)]).value


def test_a_long_table_says_how_much_it_leaves_out():
    text = markdown.table(("a",), [("x" * 1000,)] * 60).value
    assert text.endswith("and 10 more")
    assert len(text) < 16_000
