import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demdx.errors import InputError
from demdx.sheets.header import find_header
from demdx.sheets.sheet import read_sheet


def read(path, *columns):
    sheet = read_sheet(find_header(path, columns), lambda name: name in columns)
    rows = zip(*(sheet[c].spread(sheet[c].texts, object) for c in columns), strict=True)
    return list(rows), sheet.lines.tolist()


cell = st.text('abcé 0,;"\n', max_size=6).map(lambda text: f"x{text}x")


@given(
    rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r\r\n"]),
    title=st.sampled_from([[], [["Export of 2024"], []]]),
)
def test_cells_come_back_however_they_were_saved(
    tmp_path_factory, rows, separator, encoding, ending, title
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([*title, ["ID", " Note "], *rows, ["", ""], []])
    path = tmp_path_factory.mktemp("sheet") / "table.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read(path, "id", "note")[0] == rows


def test_cells_and_headings_may_span_lines(tmp_path):
    (tmp_path / "t.csv").write_text('id,x,"Notes\n(free)"\n1,2,"slow,\nbut well"\n3,4,5\'10"\n')
    assert read(tmp_path / "t.csv", "id", "x")[0] == [("1", "2"), ("3", "4")]


def test_lines_are_those_of_the_file(tmp_path):
    (tmp_path / "t.csv").write_text("title\nid,x,y\n1,2,3\n\n,,\n  \n4,5,6\nid,x,y\n7,8,9\n")
    assert read(tmp_path / "t.csv", "id", "x") == ([("1", "2"), ("4", "5"), ("7", "8")], [3, 7, 9])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\n1,2,3\n4,5", "line 3: 2 cells where the header has 3"),
        ("id,x,X\n1,2,3\n", "two columns called x"),
        ("id,x\n", "no rows"),
        ('id,x,y\n1,2,"a\n3,4,b\n5,6,c\n', "line 2: a quotation mark"),
        ('id\tx\ty\tz\n1\t2\t"\t9\n3\t4\tb\t9\n5\t6\t"\t8\n', "line 2: a quotation mark"),
        ('id,x,y\n"1","2","3"\n"4","5","12', "line 3: a quotation mark"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", "id", "x")
