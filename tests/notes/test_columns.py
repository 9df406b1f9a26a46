import json

import pandas
import pyarrow
import pytest

import shallowcode
from shallowcode import Note, read_notes, write_results

TEXT = "Probable pneumonia."
ROW = {
    "note_id": "7",
    "Patient Name": "Doe",
    "SSN": "078-05-1120",
    "MRN": "1",
    "PAT_ENC_CSN_ID": "2",
    "DOB": "1950-01-02",
}
SAFE = {"MRN": "1", "PAT_ENC_CSN_ID": "2", "DOB": "1950-01-02"}


def codes(coded):
    return [code.code for code in coded.codes]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_a_result_carries_ids_and_what_steers_coding_unless_told(tmp_path, name):
    frame, path = pandas.DataFrame([ROW | {"note_text": TEXT}]), tmp_path / name
    writers = {".csv": frame.to_csv, ".parquet": frame.to_parquet}
    writers.get(path.suffix, lambda path, index: frame.to_json(path, orient="records", lines=True))(path, index=False)
    assert next(read_notes(path)).meta == SAFE
    assert next(read_notes(path, keep=["patient name"])).meta == {"Patient Name": "Doe"}
    assert next(read_notes(path, keep="all")).meta["SSN"] == ROW["SSN"]


@pytest.mark.parametrize(
    ("header", "value", "is_inpatient"),
    [
        ("Setting", "IP", True),
        ("PATIENT_CLASS", "I", True),
        ("care setting", " In-patient", True),
        ("Encounter Type", "Inpatient", True),
        ("Encounter Type", "Telephone", False),
        ("setting", "ED", False),
        ("setting", "Observation", False),
        ("setting", "", False),
    ],
)
def test_the_setting_under_its_usual_spellings(coder, tmp_path, header, value, is_inpatient):
    (tmp_path / "t.csv").write_text(f"id,text,{header}\n1,{TEXT},{value}\n")
    (coded,) = coder.pipe(read_notes(tmp_path / "t.csv", keep=[]))
    assert coded.error is None and codes(coded) == ["J18.9"] * is_inpatient


def test_an_unknown_setting_fails_its_note_unless_one_is_given(coder):
    note = Note("n", TEXT, meta={"Setting": "Ward 3"})
    assert "note n: its setting Ward 3 is unknown" in coder.code(note).error
    assert codes(shallowcode.load(setting="inpatient").code(note)) == ["J18.9"]


@pytest.mark.parametrize(
    "notes",
    [
        pandas.DataFrame({"Note ID": [7, 8], "TEXT": ["Gout.", "Asthma."], "name": ["Doe", "Roe"]}),
        pandas.DataFrame({"note_id": [7, 8], "text": ["Gout.", "Asthma."]}).set_index("note_id"),
        pandas.DataFrame({"text": ["Gout.", "Asthma."]}, index=[7, 8]),
        pandas.DataFrame({"id": [7, 8, 7], "line": [1, 1, 2], "text": ["Assessment:", "Asthma.", "Gout."]}),
        pandas.Series(["Gout.", "Asthma."], index=[7, 8]),
        [{"id": 7, "text": "Gout.", "ssn": "1"}, {"note_id": "8", "note_text": "Asthma."}],
        {7: "Gout.", 8: "Asthma."},
        [(7, "Gout."), ("8", "Asthma.")],
    ],
)
def test_notes_as_programs_hold_them(coder, tmp_path, notes):
    assert [(own.id, own.meta, codes(own)) for own in coder.pipe(notes)] == [
        ("7", {}, ["M10.9"]),
        ("8", {}, ["J45.909"]),
    ]
    assert write_results(coder, notes, tmp_path / "out.jsonl") == 0
    assert [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == ["7", "8"]


def test_a_frames_dates_and_gaps_can_be_written(coder):
    frame = pandas.DataFrame({"hpi": ["Gout."] * 2, "date": pandas.to_datetime(["2026-01-02", None])})
    assert [own.meta for own in coder.pipe(read_notes(frame, text_column="hpi"))] == [
        {"date": "2026-01-02"},
        {"date": None},
    ]
    assert "has no text" in next(coder.pipe(pandas.Series([None]))).error


def test_what_would_give_its_column_names_is_refused(coder):
    with pytest.raises(shallowcode.ShallowcodeError, match="no usual text column"):
        list(coder.pipe(pandas.DataFrame({"gout": [1]})))
    with pytest.raises(TypeError, match="give a pandas DataFrame"):
        list(coder.pipe(pyarrow.table({"text": ["Gout"]})))
