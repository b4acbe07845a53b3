import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.facts.text import cues_of, dates_in


@pytest.mark.parametrize(
    ("text", "scale", "currency"),
    [
        ("€m", "million", "EUR"),
        ("£'000", "thousand", "GBP"),
        ("Amount (£000s)", "thousand", "GBP"),
        ("USDm", "million", "USD"),
        ("revenue_usd_k", "thousand", "USD"),
        ("RevenueEURm", "million", "EUR"),
        ("TEUR", "thousand", "EUR"),
        ("Umsatz in Mio. €", "million", "EUR"),
        ("en milliers d'euros", "thousand", "EUR"),
        ("A$ bn", "billion", "AUD"),
        ("(mil. dol.)", "million", "$"),
        ("IN THOUSANDS OF U.S. DOLLARS", "thousand", "USD"),
        ("Employees (1,000)", "thousand", None),
        ("Harvest (x 1 000)", "thousand", None),
        ("₹ crore", "crore", "INR"),
        ("Depth (m)", None, None),
        ("Deaths per 1,000 births", None, None),
        ("Rate per million", None, None),
        ("1,000 or more", None, None),
        ("10 000 to 19 999", None, None),
        ("Under $5 million", None, None),
        ("£5m to £10m", None, None),
        ("Half a million", None, None),
        ("Mill Lane", None, None),
        ("Euro area", None, None),
        ("Thousands of people came to the fair that was held on the green by the river last year.", None, None),
    ],
)
def test_scales_and_currencies(text, scale, currency):
    cues = cues_of(text)
    assert [each.scale for each in cues.statements] == [scale] * bool(scale)
    assert list(cues.currencies) == [currency] * bool(currency)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(dollars in millions, shares in thousands)", [("million", {"money"}), ("thousand", {"shares"})]),
        ("(dollars and shares in millions)", [("million", {"money", "shares"})]),
        ("(in millions, except shares, which are in thousands)", [("million", set()), ("thousand", {"shares"})]),
    ],
)
def test_a_statement_covers_the_kinds_that_it_names(text, said):
    assert [(each.scale, each.kinds) for each in cues_of(text).statements] == said


@pytest.mark.parametrize(
    ("text", "unit"), [("weight_kg", "kilogram"), ("Area (km²)", "kilometer ** 2"), ("KG", None), ("Miles Davis", None)]
)
def test_physical_units(text, unit):
    assert list(cues_of(text).physical) == [unit] * bool(unit)


@given(
    st.lists(st.sampled_from([*"()$€%,.; m5²İ\0", "in ", "million ", "000", "except ", "2024", "of ", "kg"])).map(
        "".join
    )
)
def test_every_quote_is_in_its_text(text):
    cues = cues_of(text)
    quotes = [each.quote for each in (*cues.statements, *cues.amounts, *dates_in(text))]
    assert all(quote and quote in text for quote in (*quotes, *cues.words.values(), *cues.currencies.values()))
