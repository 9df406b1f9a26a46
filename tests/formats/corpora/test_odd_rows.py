import json

import pytest

import shallowcode
from shallowcode import Label, Note, ShallowcodeError, read_corpus
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, Concept, Terminology
from shallowcode.terminology.spreadsheets import refuse_codes_made_numbers

CODES = {"038.9": True, "250": False, "250.00": True, "401": False, "401.9": True, "311": True}
TERMINOLOGY = Terminology(
    [
        *(Concept(code=code, system=ICD9, name=code, billable=billable) for code, billable in CODES.items()),
        Concept(code="38.9", system=ICD9_PROCEDURES, name="puncture", billable=False),
    ],
    {ICD9: "v32", ICD9_PROCEDURES: "v32"},
)


@pytest.mark.parametrize(
    ("codes", "named"),
    [("38.9 401.9", "38.9 may be 038.9"), ("250 401.9", "250 may be 250.00"), ("389 4019", "389 may be 0389")],
)
def test_icd9_codes_that_a_spreadsheet_made_numbers_are_refused(codes, named):
    with pytest.raises(ShallowcodeError, match=named):
        refuse_codes_made_numbers([Label(code=code) for code in codes.split()], TERMINOLOGY)


@pytest.mark.parametrize("codes", ["038.9 250 401.9", "250 401 311", "311 401.9"])
def test_icd9_categories_and_whole_codes_pass(codes):
    assert refuse_codes_made_numbers([Label(code=code) for code in codes.split()], TERMINOLOGY) is None


def test_a_short_relation_row_and_a_respelt_mention_are_counted(tmp_path, caplog):
    (path := tmp_path / "c.pubtator").write_text(
        "1|t|β-thalassemia\n1\t0\t13\tb thalassemia\tDisease\tD1\n1\tLink a\tb\n"
    )
    assert [label.spans for label in read_corpus(path)[0].facts] == [((0, 13),)]
    assert "1 relations" in caplog.text and "1 spellings" in caplog.text


def test_a_table_of_spans_is_no_table_of_claims(tmp_path):
    (path := tmp_path / "spans.csv").write_text(
        "note_id,start_offset,stop,code,status\nn,0,4,a,absent\nn,5,9,b,present\n"
    )
    (kb := tmp_path / "kb.csv").write_text("code,name\na,one\nb,two\n")
    reference = [Note(str(at), "", codes=(Label(code="a"), Label(code="b"))) for at in range(5)]
    assert [row["code"] for row in shallowcode.audit(path, reference=reference, kb=kb)] == ["b"]


def test_medcat_annotations_belong_to_the_named_user(tmp_path):
    note = Note("n", "Gout", facts=(Label(code="M10.9", spans=((0, 4),)),))
    shallowcode.convert([note], tmp_path / "c.medcat.json", user="coder1")
    (project,) = json.loads((tmp_path / "c.medcat.json").read_text())["projects"]
    assert project["documents"][0]["annotations"][0]["user"] == "coder1"
