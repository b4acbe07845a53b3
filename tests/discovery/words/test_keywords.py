import pytest

from pytheas_core.discovery.words.keywords import Keyword, has_total_word, is_null_like, keyword_bits


@pytest.mark.parametrize("text", ["N/A", " .. ", "Sans  objet", "NEANT", "néant", "k.A.", "Sin datos"])
def test_null_like_values_ignore_case_accents_and_spacing(text):
    assert is_null_like(text)


@pytest.mark.parametrize("text", ["", "0", "Nantes", "none of these"])
def test_other_values_are_not_null_like(text):
    assert not is_null_like(text)


def test_aggregation_words_are_whole_words():
    assert all(map(has_total_word, ["Grand total:", "Sous-total", "INSGESAMT", "Suma anual"]))
    assert not any(map(keyword_bits, ["Totally", "Summer", "Meantime"]))
    assert keyword_bits("Moyenne") == Keyword.AGGREGATION and not has_total_word("Moyenne")


@pytest.mark.parametrize(
    ("keyword", "matching", "others"),
    [
        (
            Keyword.RANGE,
            ["between $10,000 and $30,000", "Over 75", "5 - 9", "65+", "< 5", "15 à 24 ans", "unter 18", "Más de 3"],
            ["2020-01-02", "12", "AB-12", "over there"],
        ),
        (
            Keyword.FOOTNOTE,
            ["Source: survey", "* Provisional", "(1) Revised", "2. Estimated", "Quelle: Amt", "Fuente: censo"],
            ["Notebooks", "The source", "2.5"],
        ),
        (Keyword.DATA_TYPE, ["Integer", "VARCHAR", "Zeichenkette"], ["integer part"]),
        (Keyword.DICTIONARY_HEADER, ["Field name", "Descripción"], ["Fields of study"]),
    ],
)
def test_keywords(keyword, matching, others):
    assert [text for text in matching + others if keyword_bits(text) & keyword] == matching
