import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from annotations.exchange.labels import whole_number
from annotations.sheets.cells import guard, unguard
from annotations.sheets.reader import Row, read_sheet

COLUMNS = ("start_char", "value")


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("start_char,value\n12,Renée\n".encode(), 2),
        ("start_char;value\r\n12;Renée\r\n".encode("cp1252"), 2),
        ("start_char\tvalue\n12\tRenée".encode("utf-16"), 2),
        ("Value|notes|Start Char\rRenée|x|12\r".encode("utf-8-sig"), 2),
        ('sep=;\n"My" labels, 2\n;\n"START_CHAR";"VALUE";\n;;\n\n12;Renée;\n;;\n'.encode(), 7),
        ('start_char, value\n 12 , "Renée" \nstart_char, value\n'.encode(), 2),
    ],
)
def test_every_way_of_saving_gives_the_same_row(data, line):
    assert read_sheet(data, COLUMNS) == [Row(line, {"start_char": "12", "value": "Renée"})]


def test_lines_are_counted_past_a_cell_of_several_lines():
    rows = read_sheet(b'start_char,value\n1,"a\nb"\n2\n', COLUMNS)
    assert [(row.line, row["value"]) for row in rows] == [(2, "a\nb"), (4, "")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "needs a header"),
        (b"start_char,name\n1,A\n", "; value could not be found"),
        (b"start_char,value,Value\n1,A,B\n", "two columns called value"),
        (b"start_char,value\n1,Smith, John\n", "Line 2 has more cells"),
        (b'start_char,value\n1,"A\n2,B\n', "Line 2 is not valid CSV"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (b"start_char,value\n1,\x00\x01\x02\n", "cannot be read"),
        pytest.param(b"x" * (10 * 2**20 + 1), "limit of 10 MB", id="too big"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(data, message):
    with pytest.raises(UserError, match=message):
        read_sheet(data, COLUMNS)


@pytest.mark.parametrize(
    "cell", ["1234", "1234.0", "1234,00", "01234", "1,234", "1.234", "1\xa0234", "1,234.00"]
)
def test_whole_numbers(cell):
    assert whole_number(Row(1, {"n": cell}), "n") == 1234


@pytest.mark.parametrize("cell", ["", "-1", "1.5", "1.000", "1.2E+05", "9" * 20, "1_0", "1,23"])
def test_what_is_not_surely_a_whole_number_is_refused(cell):
    with pytest.raises(UserError, match=r"^n "):
        whole_number(Row(1, {"n": cell}), "n")


@given(st.text("'=+-@ \t\ra1"))
def test_the_formula_guard_is_safe_and_can_be_undone(text):
    assert not guard(text).lstrip().startswith(tuple("=+-@"))
    assert unguard(guard(text)) == text


@given(st.lists(st.text("ab,;|\"'=- ").map(str.strip), max_size=5), st.sampled_from(",;\t|"))
def test_what_is_written_is_read_back(values, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([COLUMNS, *enumerate(map(guard, values))])
    assert [row["value"] for row in read_sheet(file.getvalue().encode(), COLUMNS)] == values
