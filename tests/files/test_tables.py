import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode import ShallowcodeError, read_notes
from shallowcode.files.tables.writing import defused, restored, write_table
from shallowcode.formats.destination import new_file

AWKWARD = ["=1+1", "@x", " -a", "#N/A.", "a\r\nb\fc\0", '"a", b;\tc', "007", "🙂", "<r><t>x</t></r>"]


def written(path, texts):
    with new_file(path) as file:
        write_table(file, path.suffixes[0][1:], {"id": int, "text": str}, ({"id": 1, "text": text} for text in texts))
    return path


@given(st.text("'=+-@＝ \t\r\n1.a", max_size=6))
def test_a_defused_cell_is_no_formula_and_can_be_restored(text):
    cell = defused(text)
    assert restored(cell) == text
    if cell.lstrip().startswith(tuple("=+-@＝")):
        assert float(cell) <= 0


def test_csv_marks_formulas_and_leaves_numbers():
    write_table(file := io.StringIO(), "csv", {"=a": str, "b": int}, [{"=a": "+x", "b": -1}, {"=a": "-2.5"}])
    assert list(csv.reader(io.StringIO(file.getvalue()))) == [["'=a", "b"], ["'+x", "-1"], ["-2.5", ""]]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xlsx.gz", "t.parquet", "t.parquet.gz"])
def test_typed_tables_hold_any_text(tmp_path, name):
    assert [note.text for note in read_notes(written(tmp_path / name, AWKWARD))] == AWKWARD


def test_excel_cells_are_typed_as_text(tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path / "t.xlsx", AWKWARD)).active
    assert {cell.data_type for cell in sheet["B"]} == {"s"}


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(tmp_path):
    with pytest.raises(ShallowcodeError, match="column text: an Excel cell holds 32,767"):
        written(tmp_path / "t.xlsx", ["a" * 32_768])
    assert not list(tmp_path.iterdir())
