import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.discovery.paper.signatures import (
    DIGITS,
    LETTERS,
    SPACE,
    LetterCase,
    Trait,
    signatures_of_rows,
    symbol_at,
    symbol_of,
)


def trait(text, which):
    return signatures_of_rows([[text]]).trait(which)[0, 0]


def test_symbols_are_read_from_both_ends():
    forward, backward = trait("Élan 12%", Trait.FORWARD), trait("Élan 12%", Trait.BACKWARD)
    assert [symbol_at(forward, i) for i in range(5)] == [LETTERS, SPACE, DIGITS, symbol_of("%"), 0]
    assert [symbol_at(backward, i) for i in range(5)] == [symbol_of("%"), DIGITS, SPACE, LETTERS, 0]
    assert (trait("Élan 12%", Trait.FIRST_RUN), trait("Élan 12%", Trait.LAST_RUN)) == (4, 1)


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("ÉTÉ 2024", LetterCase.UPPER),
        ("two words", LetterCase.LOWER),
        ("Mill Lane", LetterCase.TITLE),
        ("LEAD_NAME", LetterCase.SNAKE),
        ("unit-price", LetterCase.SLUG),
        ("unitPrice", LetterCase.CAMEL),
        ("Unit price", LetterCase.MIXED),
        ("12.5", LetterCase.NONE),
        ("東京", LetterCase.NONE),
    ],
)
def test_letter_case(text, case):
    assert trait(text, Trait.CASE) == case


def test_numbers_in_the_broad_sense():
    numbers = ["7", "-1.5", "1,234.50", "1 234,5", "(300)", "£12", "71.5%", ".5", "1.2e-05"]
    others = ["", "-", "2020-01-02", "A1", "12 kg"]
    assert signatures_of_rows([numbers + others]).number[0].tolist() == [True] * len(numbers) + [False] * len(others)


def test_ragged_rows_are_padded_and_values_trimmed():
    cells = signatures_of_rows([[" a ", "n/a", "cut"], [], ["a"]], columns=2)
    assert cells.filled.tolist() == [[True, True], [False, False], [True, False]]
    assert cells.present.tolist() == [[True, False], [False, False], [True, False]]
    assert cells.codes[0, 0] == cells.codes[2, 0]


def test_a_long_value_keeps_its_length_and_its_ends():
    text = "ab " * 5000 + "7"
    assert trait(text, Trait.LENGTH) == len(text)
    assert symbol_at(trait(text, Trait.BACKWARD), 0) == DIGITS


@given(st.lists(st.text(max_size=12), min_size=1, max_size=6))
def test_a_signature_does_not_depend_on_its_neighbours(row):
    together = signatures_of_rows([row]).traits[:, 0]
    for column, text in enumerate(row):
        assert together[:, column].tolist() == signatures_of_rows([[text]]).traits[:, 0, 0].tolist()
