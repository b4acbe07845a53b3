import pytest

from pytheas_core.tables.periods import periods_in, without_dates


@pytest.mark.parametrize(
    ("line", "period"),
    [
        ("sales_2024_03.csv", "2024-03"),
        ("20240315-export.csv", "2024-03-15"),
        ("Spend over £2000, March 2024", "2024-03"),
        ("spend_dec16.csv", "2016-12"),
        ("Period: 01/04/2024 to 30/04/2024", "2024-04-01/2024-04-30"),
        ("Year ending March 2024", "2023-04/2024-03"),
        ("Q2 2024", "2024-04/2024-06"),
        ("Accounts 2023-24", "2023/2024"),
        ("Census 2021", "2021"),
        ("Order 120245, at 31 February", None),
    ],
)
def test_periods(line, period):
    assert next((each.text for each in periods_in(line)), None) == period


@pytest.mark.parametrize(
    ("text", "rest"),
    [("Mar-14", ""), ("Sales March 2024", "sales"), ("Q1 paid out", "paid out"), ("Market 15/03/24", "market")],
)
def test_without_dates(text, rest):
    assert without_dates(text) == rest
