from tests.tables.helpers import kinds, table_of, values


def months(change):
    rows = [["Site", *(f"Month {at}" for at in range(13))], *([f"Site {row}", *[f"{row}.5"] * 13] for row in range(12))]
    change(rows)
    return rows


def test_one_question_covers_every_column_that_has_the_same_misfit():
    def close(rows):
        for column in range(1, 14):
            rows[2 + column % 3][column] = "closed"

    rows = months(close)
    (doubt,) = table_of(rows).doubts
    assert doubt.rows == (3, 4, 5)
    assert doubt.message.endswith("“Month 5” and 7 more.")
    answered = table_of(rows, doubt.options[0].hints)
    assert not answered.doubts
    assert [values(answered, column).count(None) for column in range(1, 14)] == [1] * 13


def test_different_slips_in_different_rows_are_different_questions():
    def slip(rows):
        rows[2][1], rows[5][2] = "1..5", "4.5o"

    assert kinds(table_of(months(slip))) == ["misfit", "misfit"]
