from tests.tables.helpers import interpreted


def summary(text):
    return [
        (table.reading.part, table.to_arrow()["_row"].to_pylist(), len(table.reading.columns), table.confidence >= 0.95)
        for table in interpreted(text).tables
    ]


def test_each_section_that_marks_its_header_is_a_table():
    text = (
        "Statement,Header,Field Name,Field Value\nStatement,Data,Title,Activity\n"
        "Trades,Header,Symbol,Quantity,Price\nTrades,Data,ALDR,88,299.73\nTrades,Data,BRSK,49,85.61\n"
        "Trades,Notes,Prices are before fees\n"
        "Dividends,Header,Date,Amount\nDividends,Data,2024-03-01,70.64\n"
    )
    assert summary(text) == [("", [4, 5], 5, True), ("", [8], 4, True)]
    trades = interpreted(text).tables[0].reading.layout
    assert (trades.context, trades.footnotes) == ((1, 2), (6,))


def orders():
    lines = ["HDR,SHOP,20240401"]
    for order in range(1, 13):
        lines.append(f"H,{1000 + order},2024-03-{order:02},Customer {order}")
        lines += [f"D,{1000 + order},{line},SKU-{order}{line},{line * 3},{order * line}.50" for line in (1, 2)]
    return "\n".join([*lines, "TRL,36", ""])


def test_each_type_of_interleaved_records_is_a_table_with_its_own_rows():
    heads = list(range(2, 38, 3))
    assert [each[:3] for each in summary(orders())] == [
        ("H", heads, 4),
        ("D", [row + line for row in heads for line in (1, 2)], 6),
    ]


def test_a_table_whose_kinds_of_row_leave_off_their_empty_fields_stays_whole():
    text = "TYPE,AMOUNT,UNITS,PRICE\n" + "BUY,100.50,3,33.50\nDIV,12.25\n" * 6
    assert [each[:2] for each in summary(text)] == [("", list(range(2, 14)))]


def test_a_logger_file_has_the_layout_of_its_format_unless_another_is_joined_to_it():
    head = "TOA5,Ridge,CR1000,55,Std.32,CPU:a.CR1,40,Hourly\nTIMESTAMP,RECORD,Air\nTS,RN,Deg C\n,,Avg\n"
    text = head + "".join(f"2024-03-04 0{hour}:00:00,{hour},2.4\n" for hour in range(3))
    assert summary(text) == [("", [5, 6, 7], 3, True)]
    assert all(8 not in rows for _, rows, _, is_sure in summary(text * 2) if is_sure)
