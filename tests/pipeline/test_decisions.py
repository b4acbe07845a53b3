import io
import json

import pytest
from openpyxl import Workbook

from pytheas_core.errors import Conflict
from pytheas_core.model import Hints, Layout
from pytheas_core.pipeline.decisions import ReviewRequest, decide, undo
from pytheas_core.pipeline.reports import held_tables
from tests.reports import correction, lines, pallets, path, report


@pytest.fixture
def site(wary_site):
    return wary_site


def loaded(site):
    return [count for (count,) in site.query("SELECT pallets_count FROM depots.returns ORDER BY 1")]


def held_paths(site):
    return sorted({file for file, _ in held_tables(site.workspace)})


def correct_january(site, months=(1,), **ruling):
    site.ingest({path(month): report(month) for month in months})
    return site.rule(table=site.held()[0].id, choices={}, corrections=correction(1), **ruling)


def test_a_year_of_one_layout_costs_one_decision_and_a_changed_one_is_held(site):
    decision = correct_january(site, range(1, 7))
    assert loaded(site) == pallets(*range(1, 7))

    assert set(site.ingest({path(month): report(month) for month in range(7, 13)}).values()) == {"loaded"}
    assert loaded(site) == pallets(*range(1, 13))
    documents = [json.dumps(document) for (document,) in site.query("SELECT document FROM _pytheas.csvw")]
    assert len(documents) == 12 and all(f"Decision {decision} by tester" in each for each in documents)

    changed = report(1, lambda lines: [*lines[:4], *lines[5:]]).replace("2026", "2027").replace(",10", ",20")
    assert site.ingest({"depots/returns_2027-01.csv": changed}) == {"depots/returns_2027-01.csv": "held"}


LOOK_ALIKES = {
    "another title": lambda lines: ["Depot forecasts for February 2026,,", *lines[1:]],
    "another unit": lambda lines: [line.replace("tonnes", "pounds") for line in lines],
    "another column": lambda lines: [line and f"{line},{'Bays' if at == 3 else ''}" for at, line in enumerate(lines)],
    "data where the note was": lambda lines: [*lines[:-1], "Kirkby,555,55.5"],
    "a note under the note": lambda lines: [*lines, "Provisional,,"],
    "a note above the note": lambda lines: [*lines[:-1], "Provisional,,", lines[-1]],
    "a second table": lambda lines: [*lines[:-1], "Yard,Vans,Miles", "Kirkby,5,5.5", lines[-1]],
}


@pytest.mark.parametrize("change", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_file_that_merely_looks_alike_is_held(site, change):
    correct_january(site)
    assert site.ingest({path(2): report(2, change)}) == {path(2): "held"}


def test_another_feed_does_not_use_it(site):
    correct_january(site)
    assert site.ingest({"depots/forecast_2026-02.csv": report(2)}) == {"depots/forecast_2026-02.csv": "held"}


def test_a_decision_for_one_table_settles_no_other(site):
    correct_january(site, (1, 2), remember=False)
    assert held_paths(site) == [path(2)]


def test_undo_takes_out_every_file_that_it_settled(site):
    decision = correct_january(site, (1, 2, 3))
    undo(site.workspace, decision, "tester")
    site.ingest()
    assert held_paths(site) == [path(1), path(2), path(3)]
    assert site.query("SELECT count(*) FROM _pytheas.csvw") == [(0,)]


def test_accepting_settles_the_layout_too(site):
    plain = "Sales in {} 2026,,\nItem,Finish,Amount\n".format
    site.ingest({"shop/sales_01.csv": plain("May") + "Hinge,zinc,4\nBolt,brass,5\nNail,iron,6\n"})
    site.answer()
    assert site.ingest({"shop/sales_02.csv": plain("June") + "Tack,,7\nPin,tin,8\n"}) == {"shop/sales_02.csv": "loaded"}


def test_a_correction_overrules_a_reading_that_would_pass_the_gate(site):
    site.configure(threshold=0)
    site.ingest({path(1): report(1)})
    site.rule(table=site.report.files[0].tables[0].id, choices={}, corrections=correction(1))
    site.ingest({path(2): report(2)})
    assert loaded(site) == pallets(1, 2)


def test_correcting_a_decision_corrects_what_it_settled(site):
    site.ingest({path(month): report(month) for month in (1, 2, 3)})
    table, wrong = site.held()[0].id, Hints(layouts=(Layout(header=(4, 5), first=6, last=12, subheaders=(6, 9)),))
    site.rule(table=table, choices={}, corrections=wrong)
    assert loaded(site) == [*pallets(1, 2, 3), 901, 902, 903]
    site.rule(table=table, choices={}, corrections=correction(1))
    assert loaded(site) == pallets(1, 2, 3)


def test_one_sheet_settles_the_other_months_of_its_workbook(site):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for month, name in enumerate(("Jan 2026", "Feb 2026", "Mar 2026"), 1):
        sheet = book.create_sheet(name)
        for line in lines(month):
            sheet.append(line.split(","))
    book.save(file)
    site.ingest({"depots/returns.xlsx": file.getvalue()})
    site.rule(table=site.held()[0].id, choices={}, corrections=correction(1))
    assert loaded(site) == pallets(1, 2, 3)


def test_a_split_is_remembered_for_both_halves(site):
    def lists(month):
        return (
            "Shelf,Books\n" + "".join(f"{'ABC'[at]},{month}{at}\n" for at in range(month)) + f"Van,Miles\nRed,{month}\n"
        )

    site.ingest({"counts_1.csv": lists(2)})
    halves = (Layout(header=(1,), first=2, last=3), Layout(header=(4,), first=5, last=5))
    decision = site.rule(table=site.held()[0].id, choices={}, corrections=Hints(layouts=halves))
    assert site.ingest({"counts_2.csv": lists(3)}) == {"counts_2.csv": "loaded"}
    assert [table.row_count for table in site.report.files[0].tables] == [3, 1]
    assert all(f"Decision {decision}" in str(each) for each in site.query("SELECT document FROM _pytheas.csvw"))


def test_a_rejected_layout_stays_rejected(site):
    site.ingest({path(month): report(month) for month in (1, 2)})
    site.rule(table=site.held()[0].id, reject=True)
    assert site.held() == []
    assert site.ingest({path(3): report(3)}) == {path(3): "rejected"}


def test_rejecting_a_table_that_had_passed_says_nothing_of_its_layout(site):
    site.configure(threshold=0)
    site.ingest({path(1): report(1)})
    site.rule(table=site.report.files[0].tables[0].id, reject=True)
    assert site.ingest({path(2): report(2)}) == {path(2): "loaded"}


def test_an_encoding_is_carried_over_until_the_sender_turns_to_unicode(site):
    def towns(*names, encoding="cp1250"):
        return ("Town,People\n" + "".join(f"{name},{len(name)}00\n" for name in names)).encode(encoding)

    site.ingest({"towns_1.csv": towns("Plzeň", "Brno", "Kladno")})
    site.rule(table=site.held()[0].id, choices={}, corrections=Hints(encoding="cp1250"))
    site.ingest({"towns_2.csv": towns("Děčín", "Most"), "towns_3.csv": towns("Třebíč", "Zlín", encoding="utf-8")})
    found = {town for (town,) in site.query("SELECT town FROM drops.towns")}
    assert found == {"Plzeň", "Brno", "Kladno", "Děčín", "Most", "Třebíč", "Zlín"}


def test_a_delimiter_is_carried_over(site):
    def stock(*numbers):
        return "Part,size,finish|Count\n" + "".join(f"Bolt,M{number},zinc|{number}\n" for number in numbers)

    site.ingest({"stock_1.csv": stock(1, 2, 3)})
    assert site.report.files[0].reading.parts[0].dialect.delimiter == ","
    whole = Hints(delimiter="|", layouts=(Layout(header=(1,), first=2, last=4),))
    site.rule(table=site.held()[0].id, choices={}, corrections=whole)
    site.ingest({"stock_2.csv": stock(4, 5, 6, 7)})
    assert site.query('SELECT sum("count") FROM drops.stock') == [(28,)]
    assert site.report.files[0].reading.parts[0].dialect.delimiter == "|"


def test_deciding_on_one_table_leaves_the_other_held_in_later_files(site):
    def two(month):
        visits = "".join(f"Branch {letter},{month}{at}\n" for at, letter in enumerate("ABCD"))
        loans = "".join(f"Shelf {letter},{month}{at}.5,{at}\n" for at, letter in enumerate("WXYZ"))
        return f"Visits\nBranch,Visits\n{visits}\nLoans\nShelf,Loans,Lost\n{loans}"

    site.ingest({"use_1.csv": two(1), "use_2.csv": two(2)})
    site.answer()
    assert [table.number for table in site.held()] == [2, 2]
    site.answer()
    assert site.held() == []


def test_two_reviewers_cannot_overwrite_each_other(site):
    site.ingest({path(1): report(1), path(2): report(2)})
    first, second = site.held()
    decide(site.workspace, [ReviewRequest(table=first.id, version=first.version, corrections=correction(1))], "one")
    for version in (first.version, None):
        with pytest.raises(Conflict):
            decide(site.workspace, [ReviewRequest(table=first.id, version=version, reject=True)], "other")
    site.ingest()
    with pytest.raises(Conflict):
        decide(site.workspace, [ReviewRequest(table=second.id, version=second.version, reject=True)], "other")


def test_an_answer_stays_with_its_sheet_when_an_earlier_table_is_split(site):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    sheets = {
        "Stock": [["Shelf", "Books"], *([name, 10 + at] for at, name in enumerate("ABCDEF"))],
        **{
            name: [["Ref", "Paid", "Amount"], *([f"{name}-{day}", f"0{day}/02/2026", day] for day in range(3, 9))]
            for name in ("North", "South")
        },
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    site.ingest({"shop/book.xlsx": file.getvalue()})
    stock, north, south = site.held()
    site.answer("Day first", north, remember=False)
    site.answer("Month first", site.held()[-1], remember=False)
    halves = (Layout(header=(1,), first=2, last=4), Layout(first=5, last=7))
    site.rule(table=stock.id, choices={}, corrections=Hints(layouts=halves))

    firsts = [str(site.query(f"SELECT min(paid), count(*) FROM shop.book_{name}")[0]) for name in ("north", "south")]
    assert firsts == ["(datetime.date(2026, 2, 3), 6)", "(datetime.date(2026, 3, 2), 6)"]
    assert [table.id for table in site.report.files[0].tables[-2:]] == [north.id, south.id]


def test_leaving_out_one_payment_leaves_that_suppliers_others(site):
    def payments(month):
        names = ("Alder Ltd", "Birch plc", "Cedar and Sons", "Dale Ltd", "Elm Partners")
        return "Supplier,Date,Amount\n" + "".join(
            f"{name},2026-0{month}-1{at},{month}{at}.50\n" for at, name in enumerate(names)
        )

    site.configure(threshold=0.95)
    site.ingest({"shop/paid_1.csv": payments(1)})
    without_birch = Layout(header=(1,), first=2, last=6, skipped=(3,))
    site.rule(table=site.report.files[0].tables[0].id, choices={}, corrections=Hints(layouts=(without_birch,)))
    site.ingest({"shop/paid_2.csv": payments(2)})
    assert site.query("SELECT _file FROM shop.paid WHERE supplier = 'Birch plc'") == [("shop/paid_2.csv",)]


def test_a_remembered_encoding_yields_to_a_files_own_bytes(site):
    def suppliers(*names, encoding):
        return ("Supplier,Amount\n" + "".join(f"{name},{len(name)}.50\n" for name in names)).encode(encoding)

    site.ingest({"paid_1.csv": suppliers("Alder", "Plant û Mach", "Cedar", encoding="latin-1")})
    site.rule(table=site.held()[0].id, choices={}, corrections=Hints(encoding="cp850"))
    site.ingest({"paid_2.csv": suppliers("Café Müller", "Works over £2000", "Crème Ltd", encoding="cp1252")})
    assert [table.cause for table in site.held()] == ["encoding"]
    site.answer()
    assert ("Café Müller",) in site.query("SELECT supplier FROM drops.paid")
