import csv
import datetime
import gzip
import io
from itertools import islice

import openpyxl
import pyarrow.parquet
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from shallowcode import Note, ShallowcodeError, read_notes
from shallowcode.files import streams

TABLE = 'note_id,ward,text\n007,A,"Ménière, gout;\n""no"" asthma."\n12345678901234567890,,Fever\n'
NOTES = [
    Note("007", 'Ménière, gout;\n"no" asthma.', meta={"ward": "A"}),
    Note("12345678901234567890", "Fever", meta={"ward": ""}),
]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_notes(name, **{"keep": "all"} | options))

    return read


def pairs(notes):
    return [(note.id, None if note.error else note.text) for note in notes]


def workbook(formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(**columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), compression="zstd")
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(TABLE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(TABLE.replace(",", own).replace(f"{own} ", ", ") for own in ";\t|"),
        TABLE.replace('"\n', '"\r\n').replace("text\n", "text\r\n"),
        TABLE.replace("note_id,ward,text", "Note ID, ward, TEXT "),
        "Notes\nClinic letters, March,,\n\n" + TABLE,
        "sep=,\n" + TABLE.replace('"\n1', '"\n,,\n\n1'),
        TABLE.replace('"\n1', '"\n\ufeffnote_id,ward,text\n1'),
    ],
)
def test_a_table_as_people_save_it(read, content):
    assert read(content) == NOTES


def test_a_table_may_be_gzipped_or_named_as_text(read):
    assert read(gzip.compress(TABLE.encode()), "t.CSV.gz") == read(TABLE, "t.txt") == NOTES


@given(st.lists(st.text('ab1 ,;"\t\r\n', max_size=12), max_size=5), st.sampled_from(",;\t"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts, separator):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    with (path := tmp_path_factory.getbasetemp() / "any.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    assert pairs(read_notes(path)) == rows


@pytest.mark.parametrize(
    ("content", "options", "note"),
    [
        ("ROW_ID,HADM_ID,TEXT\n1,2,Gout", {}, Note("1", "Gout", meta={"HADM_ID": "2"})),
        ("note_id,note_type,text\n1-DS-2,DS,Gout", {}, Note("1-DS-2", "Gout", meta={"note_type": "DS"})),
        ("Ward 3\nmrn,note\n5,Gout", {}, Note("t:3", "Gout", meta={"mrn": "5"})),
        ("mrn,kind,note\n5,text,Gout", {"keep": "Kind"}, Note("t:2", "Gout", meta={"kind": "text"})),
        ("text\nGout, asthma", {}, Note("t:2", "Gout, asthma")),
        ("id,Nr.,HPI\n1,2,Gout", {"id_column": "nr", "text_column": "hpi"}, Note("2", "Gout", meta={"id": "1"})),
        ("id,text\n1,Łódź".encode("cp1250"), {"encoding": "cp1250"}, Note("1", "Łódź")),
    ],
)
def test_columns_by_their_usual_names_or_as_told(read, content, options, note):
    assert read(content, **options) == [note]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("id,kind,comment\n1,Report,Secret\n2,Letter,Secret", {}, "no header row with a text column"),
        ("Notes\nid,comment\n1,Secret", {}, "no header row with a text column"),
        ('id,comment\n1,"Secret\nReport\nSecret"', {}, "no header row with a text column"),
        ("id,text,Note Text\n1,a,b", {}, "text or Note Text could be the text"),
        (TABLE, {"id_column": "nr"}, "has no column nr"),
    ],
)
def test_columns_in_doubt_are_not_guessed(read, content, options, cause):
    with pytest.raises(ShallowcodeError, match=f"t.csv: {cause}"):
        read(content, **options)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,Secret, secret", "more cells than the header"),
        (b"2", "ends before the column text"),
        (b'2,"Secret', "unbalanced quotes"),
        (b'2,"Secret\nsays "no"\nSecret, secret\n\nend"', "unbalanced quotes"),
        (b'2,"Secret" she said', "unbalanced quotes"),
        (b"2,Secret:\nSecret, secret\n\n1. Secret, secret\nSecret", "goes on in line 4"),
        (b'2,"Secret\n5,Height 6"', "each look like a row"),
        (b"2,#NAME?", "a spreadsheet's error"),
        (b"1.23457E+15,Secret", "lost its last digits"),
    ],
)
def test_a_bad_row_is_named_and_spoils_no_other(read, caplog, row, cause):
    first, bad, *others = read(b"id,text\n1,a\n" + row + b'\n3,b\n4,"c"\n', encoding="utf-8")
    assert pairs([first, *others]) == [("1", "a"), ("3", "b"), ("4", "c")]
    assert bad.error.startswith("t.csv, line 3: ") and cause in bad.error
    assert "Secret" not in bad.error + bad.id + caplog.text


@pytest.mark.parametrize(
    "row",
    ['ab,"A 2" wound.\nJane Doe has HIV, gout\nthe end",x', "ab,Secret\nand more,x", "ab,Secret, secret,"],
)
def test_a_broken_row_fails_under_its_own_id_and_its_words_become_no_id(read, row):
    assert pairs(read(f"id,text,ward\n{row}\ncd,Asthma,x\n")) == [("ab", None), ("cd", "Asthma")]


def test_a_missing_last_cell_and_a_trailing_separator_break_nothing(read):
    assert pairs(read("id,text,ward\n1,Gout\n2,Asthma,A,\nlast,Fever,B")) == [
        ("1", "Gout"),
        ("2", "Asthma"),
        ("last", "Fever"),
    ]


def test_a_text_of_the_length_of_an_excel_cell_is_announced(read, caplog):
    assert len(read("id,text\n1," + "a" * 32_767)) == 1 and "probably cut" in caplog.text


def test_one_stray_byte_leaves_the_rest_utf_8(read):
    notes = read("id,text\n1,She doesn’t\n2,Sjögren at 38".encode() + b"\xb0")
    assert pairs(notes) == [("1", "She doesn’t"), ("2", "Sjögren at 38°")]


@pytest.mark.parametrize("second", ["id,ward,text", "Note ID,Report Text"])
def test_a_second_header_is_named_and_ends_the_table(read, second):
    first, failed = read(f"id,text,ward\n1,Gout,A\n{second}\n2,B,Asthma\n")
    assert first.text == "Gout" and "line 3: a second header" in failed.error


def test_a_cut_gzip_file_gives_its_rows_and_then_an_error(read):
    *notes, last = read(gzip.compress(b"id,text\n" + b"1,Gout\n" * 30)[:-8], "t.csv.gz")
    assert pairs(notes) == [("1", "Gout")] * 30 and "cut short" in last.error


def test_rows_come_before_the_file_is_read_whole(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,text\n" + f"1,{'a' * 99_999}\n" * 100)
    next(notes := read_notes(path))
    with path.open("a") as file:
        file.write("2,late\n")
    assert pairs(islice(notes, 99, None)) == [("2", "late")]


def test_tables_in_a_folder_give_distinct_ids(tmp_path, caplog):
    for name, content in {"a/t.csv": "text\nGout", "b/t.csv": "text\nGout", "b/labs.csv": "id,value\n1,2"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert [note.id for note in read_notes(tmp_path)] == ["a/t:2", "b/t:2"] and "labs.csv" in caplog.text


def test_excel_cells_are_read_as_shown(read):
    rows = [["Notes"], [], ["ID", "Text", "day"], [7, "a_x000D_\nb", datetime.date(2024, 1, 2)], [], [8.0, "=== Gout"]]
    *notes, rounded = read(workbook({"A4": "000"}, only=[*rows, [1.2345678901234567e18, "c"]]), "t.xlsx")
    assert notes == [Note("007", "a\r\nb", meta={"day": "2024-01-02"}), Note("8", "=== Gout", meta={"day": ""})]
    assert "t.xlsx, row 7: the id was saved as a number" in rounded.error


def test_every_sheet_with_notes_is_read_or_the_named_one(read, caplog):
    content = workbook(a=[["text"], ["Gout"]], key=[["ward"]], b=[["text"], ["Asthma"]])
    assert pairs(read(content, "t.xlsx")) == [("t:a:2", "Gout"), ("t:b:2", "Asthma")] and "sheet key" in caplog.text
    assert pairs(read(content, "t.xlsx", sheet="B")) == [("t:2", "Asthma")]
    with pytest.raises(ShallowcodeError, match="its sheets are a, key, b"):
        read(content, "t.xlsx", sheet="c")


def test_old_excel(read):
    sheet = (book := xlwt.Workbook()).add_sheet("notes")
    for row, column, value in [(0, 0, "id"), (0, 1, "text"), (1, 1, "Ménière"), (2, 0, 8)]:
        sheet.write(row, column, value)
    sheet.write(1, 0, 7, xlwt.easyxf(num_format_str="000"))
    sheet.row(2).set_cell_error(1, "#NAME?")
    book.save(file := io.BytesIO())
    assert pairs(read(file.getvalue(), "t.xls")) == [("007", "Ménière"), ("8", None)]


def test_parquet_keeps_types_and_whole_ids(read):
    notes = read(parquet(id=[7.0, None, 2.0**60], text=["Gout", None, "a"], age=[3, 4, 5]), "t.parquet")
    assert notes[:2] == [Note("7", "Gout", meta={"age": 3}), Note("t:2", "", meta={"age": 4})]
    assert "row 3: the id was saved as a number" in notes[2].error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_binary_column_is_decoded_like_a_file(read, encoding):
    text = "Ménière\u2019s disease"
    assert read(parquet(id=[1], text=[text.encode(encoding)]), "t.parquet") == [Note("1", text)]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.parquet", "t.csv.gz"])
def test_a_file_of_another_kind_is_refused_by_name(read, name):
    with pytest.raises(ShallowcodeError, match=f"^{name}: not a"):
        read(TABLE, name)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("t.csv.gz", lambda text: gzip.compress(f"text\n{text}".encode())),
        ("t.xlsx", lambda text: workbook(only=[["text"], *([f"{n}{text}"] for n in range(200))])),
        ("t.parquet", lambda text: parquet(text=[text])),
    ],
)
def test_a_file_that_expands_past_the_limit_is_refused(read, monkeypatch, name, make):
    monkeypatch.setattr(streams, "MOST_EXPANDED_BYTES", 100_000)
    with pytest.raises(ShallowcodeError, match="expands past the limit"):
        read(make("a" * 1_000_000), name)
