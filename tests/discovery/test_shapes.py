"""The shapes that people send, through the shipped model. Each line is marked with the class that it should get."""

import csv

import pytest

from pytheas_core.discovery import find_tables, load_model
from pytheas_core.reading import Grid

ORDERS = """
D 7001,2025-02-03,Copper pipe,12,84.60
D 7002,2025-02-03,Ball valve,3,41.25
D 7003,2025-02-05,Solder,20,118.00
D 7004,2025-02-09,Pipe cutter,1,17.99
D 7005,2025-02-11,Elbow joint,48,62.40
D 7006,2025-02-12,Flux,6,23.10"""
HEADER = "\nH order,date,item,quantity,amount"
PEOPLE = """
D Ines Valdry,Accounts,Porto
D Tom Okeke,Logistics,Leeds
D Mira Sandal,Accounts,Ghent
D Paul Ferrin,Sales,Leeds
D Yuki Arden,Logistics,Porto
D Lena Marsh,Sales,Ghent"""
RAIN = """
D Upper Tay,1412,1388,1520,1297
D Kennet,702,655,781,690
D Ouse,815,790,902,768
D Teme,744,731,810,699"""

SHAPES = {
    "plain": HEADER + ORDERS,
    "no header": ORDERS,
    "no header, all numbers": "".join(f"\nD {n / 10},{n * n / 7:.3f},{3 - n / 3:.3f}" for n in range(20)),
    "all text": "\nH Name,Department,Office" + PEOPLE,
    "all text, in German": "\nH Name,Abteilung,Ort" + PEOPLE,
    "one column of numbers": "\nH reading\nD 12.5\nD 13.1\nD 12.9\nD 14.2\nD 11.8",
    "one column of text": "\nH email\nD ines@a.example\nD tom@b.example\nD mira@a.example\nD paul@c.example",
    "two columns": "\nH fruit,crates\nD apple,3\nD pear,5\nD plum,12",
    "short names": "\nH a,b,c\nD 1,2,3\nD 4,5,6",
    "one row": HEADER + "\nD 7001,2025-02-03,Copper pipe,12,84.60",
    "no rows": HEADER,
    "a nil return": HEADER + "\nF Nil return,,,,",
    "years as headers": "\nH Catchment,2021,2022,2023,2024" + RAIN,
    "years under an empty corner": "\nH ,2021,2022,2023,2024" + RAIN,
    "a row of units": "\nH Catchment,Winter,Spring,Summer,Autumn\nH ,(mm),(mm),(mm),(mm)" + RAIN,
    "two header rows": "\nH ,Gauge,,Radar,\nH Catchment,Mean,Peak,Mean,Peak" + RAIN,
    "title and source": "\nC Rainfall by catchment\n\nH Catchment,2021,2022,2023,2024" + RAIN + "\n\nF Source: gauges",
    "keys and values on top": "\nC Account:,Plumbing\nC Exported:,2025-03-01\nC Currency:,EUR\n" + HEADER + ORDERS,
    "comments on top": "\nC # logger 4, firmware 2.1\nC # interval: 60 s\nC # site: north weir" + HEADER + ORDERS,
    "a total": HEADER + ORDERS + "\nD Total,,,90,347.34",
    "a total with no label": HEADER + ORDERS + "\nD ,,,,347.34",
    "group rows": HEADER + "".join(f"\nS {name},,,," + ORDERS for name in ("North", "South", "West")),
    "two group rows": "\nH Catchment,2021,2022,2023,2024\nS North,,,,"
    + RAIN
    + "\nS South,,,,"
    + RAIN.replace("7", "6"),
    "blank rows inside": HEADER + ORDERS + "\n" + ORDERS.replace("700", "701") + "\n" + ORDERS.replace("700", "702"),
    "a blank after every row": (HEADER + ORDERS).replace("\n", "\n\n"),
    "a glossary on top": """
C Definitions
C order,The number that the shop gave to the order when it was placed
C quantity,How many pieces were sent in all
C amount,The price of all the pieces before tax and carriage
"""
    + HEADER
    + ORDERS,
    "a row with a field too many": HEADER + ORDERS + "\nD 7007,,2025-02-13,Flux,6,23.10" + ORDERS.replace("700", "701"),
    "joined exports": HEADER + ORDERS + HEADER.replace("H", "X") + ORDERS.replace("700", "701"),
    "joined exports of text": "\nH Name,Department,Office" + PEOPLE + "\nX Name,Department,Office" + PEOPLE,
    "a control record": HEADER + ORDERS + "\nX TRAILER,6",
    "a count of rows": HEADER + ORDERS + "\n\nX (6 rows affected)",
    "a ruled line under the header": HEADER + "\nX -----,----,----,--------,------" + ORDERS,
    "ruled lines round a report": "\nX ==========" + HEADER + "\nX ----------" + ORDERS + "\nX ==========",
    "numbered pages": "\nC Open orders,,,,Page 1 of 2"
    + HEADER
    + ORDERS
    + "\nX Open orders,,,,Page 2 of 2"
    + HEADER.replace("H", "X")
    + ORDERS.replace("700", "701"),
    "stacked with no gap": HEADER + ORDERS + "\nH Name,Department,Office" + PEOPLE,
    "stacked with no gap, at one width": HEADER + ORDERS + "\nH Catchment,Winter,Spring,Summer,Autumn" + RAIN,
    "stacked under titles": "\nC Orders" + HEADER + ORDERS + "\n\nC Staff\nH Name,Department,Office" + PEOPLE,
    "no table": """
C Dear colleagues,
C The figures for March are late because the meter was replaced.
C We will send them as soon as they have been checked.
""",
}


def find(lines):
    return find_tables(Grid.of(list(csv.reader(lines))), load_model())


def marks(findings, lines):
    """The class of each line, as SHAPES writes it."""
    found = ["C" if line else "" for line in lines]
    for layout in (finding.layout for finding in findings):
        parts = range(layout.first, layout.last + 1), layout.header, layout.subheaders, layout.footnotes, layout.skipped
        for mark, rows in zip("DHSFX", parts, strict=True):
            for row in rows:
                found[row - 1] = mark if lines[row - 1] else ""
    return found


@pytest.mark.parametrize("name", SHAPES)
def test_a_common_shape_is_read_right_and_passes_the_gate(name):
    marked = SHAPES[name].split("\n")[1:]
    lines = [line[2:] for line in marked]
    findings = find(lines)
    assert marks(findings, lines) == [line[:1] for line in marked]
    assert len(findings) == (0 if name == "no table" else 2 if name.startswith("stacked") else 1)
    assert min((finding.confidence for finding in findings), default=1) >= 0.95


def test_a_row_with_a_field_too_few_stays_in_the_body_with_a_confidence_of_at_least_90_percent():
    """Such a row holds its table for review in any case, and the layout is found again once it is repaired."""
    marked = (HEADER + ORDERS + "\nD 70072025-02-13,Flux,6,23.10" + ORDERS.replace("700", "701")).split("\n")[1:]
    lines = [line[2:] for line in marked]
    [found] = find(lines)
    assert marks([found], lines) == [line[:1] for line in marked]
    assert found.confidence >= 0.9


@pytest.mark.parametrize("lines", [[], [""], [" , ", ",,"], ["\u2003"]])
def test_a_grid_with_no_text_has_no_table(lines):
    assert find(lines) == []


def test_two_thousand_columns():
    rows = [[f"probe_{column}" for column in range(2000)]]
    rows += [[f"{(row * 31 + column * 17) % 997 / 10}" for column in range(2000)] for row in range(30)]
    [found] = find(map(",".join, rows))
    assert (found.layout.header, found.layout.first, found.layout.last) == ((1,), 2, 31)
    assert found.confidence >= 0.95


def test_two_hundred_tables():
    lines = []
    for number in range(200):
        lines += [f"Rainfall in district {number}", "Catchment,Winter,Spring,Summer,Autumn"]
        lines += [f"{line[2:]}{number % 10}" for line in RAIN.split("\n")[1:]] + [""]
    found = find(lines)
    expected = [((top + 1,), (top + 2,), top + 3, top + 6) for top in range(0, 1400, 7)]
    assert [
        (each.layout.context, each.layout.header, each.layout.first, each.layout.last) for each in found
    ] == expected
    assert min(each.confidence for each in found) >= 0.95


def test_an_unclear_table_is_held_with_its_alternatives():
    lines = ["Catchment,2021,2022,2023,2024", *(line[2:] for line in RAIN.split("\n")[1:]), "Checked,yes,,,"]
    [found] = find(lines)
    assert found.confidence < 0.95
    alternative = found.rivals[0]
    assert alternative.reason in (
        "row 6 was read as data, but may be a footnote",
        "row 6 was read as a footnote, but may be data",
    )
    assert alternative.rows == (6,)
    assert {found.layout.last, alternative.layouts[0].last} == {5, 6}
    assert 0 < sum(each.probability for each in found.rivals) <= 1.001 - found.confidence


def test_a_first_record_of_words_is_not_made_part_of_a_complete_header():
    lines = ["Catchment,Winter,Spring,Summer,Autumn", "Wye,pending,pending,faulty,pending"]
    [found] = find([*lines, *(line[2:] for line in RAIN.split("\n")[1:])])
    assert found.layout.first == 2 or found.confidence < 0.95
