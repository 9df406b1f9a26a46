import csv
import json
import random

import pytest

import shallowcode
from shallowcode import Label, Note, ShallowcodeError
from shallowcode.formats.claims import read_claims
from shallowcode.hyperbolic.audit import findings
from shallowcode.notes.options import Reading
from shallowcode.terminology.concepts import Concept, Terminology

# Each kind of claim has two branches of diagnoses and one of procedures. No claim of the reference has a fourth child.
KINDS = ("ABP", "CDQ", "EFR")


def claim(name, *codes):
    return Note(name, "", codes=tuple(Label(code=own) for own in codes))


@pytest.fixture(scope="module")
def reference():
    chance = random.Random(0)
    return [claim(f"r{at}", *(f"{top}{chance.randint(1, 3)}" for top in KINDS[at % 3])) for at in range(90)]


@pytest.fixture
def audit(tmp_path, reference):
    rows = "".join(f"{top}{at or ''},name of {top}{at},{top * bool(at)}\n" for top in "".join(KINDS) for at in range(5))
    (tmp_path / "kb.csv").write_text(f"code,name,parent\n{rows}")
    return lambda notes, **options: shallowcode.audit(
        notes, **{"reference": reference, "kb": tmp_path / "kb.csv"} | options
    )


@pytest.mark.parametrize("method", ["cooccurrence", "hyperbolic"])
def test_foreign_codes_fit_least_also_if_only_their_branch_is_known(audit, method):
    notes = [claim("a", "A1", "b2", "Q1"), claim("b", "C4", "D4", "Q4", "E4"), claim("c", "E1", "F2", "R3")]
    rows = audit(notes, method=method)
    assert {(row["id"], row["code"]) for row in rows[:2]} == {("a", "Q1"), ("b", "E4")}
    assert rows[1]["fit"] < 0 < rows[2]["fit"]
    assert rows == audit(notes, method=method)


def test_reasons_give_the_references_counts(audit, reference):
    reasons = {row["code"]: row["reason"] for row in audit([claim("a", "A1", "B2", "Q4", "Z9"), claim("b", "C1")])}
    sets = [{own.code for own in note.codes} for note in reference]
    alone, both = (sum(wanted <= own for own in sets) for wanted in ({"A1"}, {"A1", "B2"}))
    assert reasons["A1"].startswith(f"In {alone} reference notes, {both} of them with B2. Typically with")
    assert "Its group “name of Q0” is in 30 reference notes, none with this note" in reasons["Q4"]
    assert "nothing of its branch" in reasons["Z9"] and "No other code" in reasons["C1"]


@pytest.mark.parametrize("since_dropped", [(), ("P1",)])
def test_a_note_in_the_reference_does_not_vouch_for_itself(audit, reference, since_dropped):
    notes, known = ([*reference, claim("odd", "A1", "B1", "Q1", *more)] for more in ((), since_dropped))
    worst, *rest = audit(notes, reference=known)
    assert (worst["id"], worst["code"], len(rest)) == ("odd", "Q1", 272)
    assert "none with this note's other codes" in worst["reason"]


def test_excludes1_holds_both_ways_and_for_descendants():
    rows = (("E10", (), ("E11",)), ("E10.9", ("E10",), ()), ("E11.9", (), ()), ("I10", (), ()))
    concepts = [Concept(code=c, system="icd10cm", name=c, parents=p, excludes=e) for c, p, e in rows]
    terminology = Terminology(concepts, {"icd10cm": "test"})
    found = findings([claim("a", "E109", "e11.9", "I10")], [claim("r", "E10.9", "I10")], terminology, "cooccurrence", 0)
    assert {row["code"]: row["excludes1"] for row in found} == {"E10.9": ["E11.9"], "E11.9": ["E10.9"], "I10": []}


@pytest.mark.parametrize(
    "files",
    [
        ["Claim ID,zip_code,DX 1,DX 2,dx_3,Procedure Code\n007,10001,A1,B2,,Q1\n"],
        ["Claims of May\n\nid;CLM_ID;ICD_DGNS_CD1\n1;007;A1\n;;\n2;007;B2\n3;007;Q1\n"],
        ['id,codes\n007,"A1, B2; Q1"\n'],
        ["claim_id,diagnosis,icd10,procedure\n007,A1,B2,Q1\n"],
        ["claim_id,primary_diagnosis,dx_a,dx_b,cpt_code,dx_pointer\n007,Gout,A1,B2,Q1,AB\n"],
        ["encounter_id,start,end,icd10,dx2,dx3,note\n007,2024-01-01,2024-01-03,A1,B2,Q1,resubmitted\n"],
        ["claim,dx1,dx2,dx3,dx4,dx5,dx6,cpt1,cpt2\n007,A1,B2,-,None,\\N,.,Q1,0\n"],
        ["row_id,hadm_id,diagnosis,diagnosis_code\n1,007,Gout,A1\n2,007,Knee pain,B2\n", "hadm_id,cpt\n007,Q1\n"],
    ],
)
def test_claims_in_any_layout_give_the_same_result(audit, tmp_path, files):
    for at, text in enumerate(files):
        (tmp_path / f"claims{at}.csv").write_text(text)
    assert audit(sorted(tmp_path.glob("claims*"))) == audit([claim("007", "A1", "B2", "Q1")])


def test_claims_without_ids_stay_apart_in_files_of_one_name(audit, tmp_path):
    for month, codes in (("jan", "A1,B2"), ("feb", "C1,D2")):
        (tmp_path / month).mkdir()
        (tmp_path / month / "claims.csv").write_text(f"dx1,dx2\n{codes}\n")
    assert len({row["id"] for row in audit(sorted(tmp_path.glob("*/claims.csv")))}) == 2


@pytest.mark.parametrize("other", ["claim,dx1,dx2\nr,A1,B2\n", "id,text,codes\nr,Some words.,A1; B2\n"])
def test_named_columns_need_be_on_one_side_only(audit, tmp_path, other):
    (ours := tmp_path / "ours.csv").write_text("Visit,first,second\n007,A1,B2\n")
    (theirs := tmp_path / "theirs.csv").write_text(other)
    rows = audit(ours, reference=theirs, id_column="visit", codes_column="first,second")
    assert rows == audit([claim("007", "A1", "B2")], reference=[claim("r", "A1", "B2")])
    with pytest.raises(ShallowcodeError, match="has no column third"):
        audit(ours, reference=theirs, id_column="visit", codes_column="first,third")


def test_an_unread_column_of_codes_is_named(tmp_path, caplog):
    (path := tmp_path / "claims.csv").write_text("claim,dx1,comorbidity\n1,I10,E11.9\n")
    assert len(read_claims(path, Reading())["1"]) == 1
    assert "not reading comorbidity" in caplog.text


def test_an_unknown_code_lies_below_its_prefix_but_hcpcs_is_no_diagnosis(tmp_path):
    concepts = [Concept(code=own, system="icd10cm", name=own) for own in ("E11.9", "I10", "G04.39")]
    (path := tmp_path / "claims.csv").write_text("claim,dx1,dx2,procedure\n1,E11.90,I10,G0439 99213\n")
    notes = [Note("a", "", codes=tuple(read_claims(path, Reading())["1"]))]
    known = [claim("r", "E11.9", "I10", "G04.39", "99213")]
    found = findings(notes, known, Terminology(concepts, {"icd10cm": "test"}), "cooccurrence", 0)
    judged = {row["code"]: (row["name"], row["fit"] is not None) for row in found}
    assert judged == {"E11.90": ("", True), "I10": ("I10", True), "G0439": ("", False), "99213": ("", True)}


def test_a_claims_names_settle_what_its_digits_do_not(tmp_path):
    (path := tmp_path / "procedures_icd.csv").write_text("claim,icd_code,icd_version,dx,cpt\n1,4019,9,4019,100\n")
    first, second, third = read_claims(path, Reading())["1"]
    assert (first.system, second.system, third.code) == ("icd9proc", "icd9cm", "00100")
    assert len(read_claims(path, Reading(codes_column="dx, CPT"))["1"]) == 2


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "facts.csv"])
def test_the_output_of_code_is_read_without_its_notes(tmp_path, toy_model, kb, corpus, ending):
    notes = [Note("n1", "She has gout. Known asthma for years. No pneumonia."), Note("n2", "He lives alone.")]
    level = {"rows": "facts"} if "facts" in ending else {}
    shallowcode.write_results(shallowcode.load(toy_model), notes, tmp_path / f"coded.{ending}", **level)
    rows = shallowcode.audit(tmp_path / f"coded.{ending}", reference=corpus, kb=kb)
    assert sorted((row["id"], row["code"]) for row in rows) == [("n1", "G1"), ("n1", "L1")]


def test_the_command_prints_and_writes_text_as_text(run, tmp_path, kb, corpus):
    (tmp_path / "claims.csv").write_text("claim,dx1,dx2\n=[red]1,G1,L1\n")
    arguments = ("audit", "claims.csv", "--reference", corpus, "--kb", kb)
    status, out, _ = run(*arguments, "--out", "rows.csv", "--top", 1)
    assert (status, out.count("=[red]1"), "2 of 2 codes" in out) == (0, 1, True)
    assert "not checked" in out
    written = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert [(row["id"], float(row["fit"])) for row in written] == [
        (f"'{row['id']}", row["fit"]) for row in json.loads(run(*arguments, "--json")[1])
    ]
    assert "among the inputs" in run(*arguments, "--out", "claims.csv")[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("claim,dx\n,A1\n", "line 2: a row without a claim's id"),
        ("claim,dx\n1,knee pain\n", "column dx: expected codes without their names"),
        ("claim,dx\n1,\n", "holds no codes"),
        ("claim,dx\n", "holds no codes"),
        ("claim,dx\n1,A1\n2,B1\n", "no other note with two codes"),
        ("claim,dx\n" + "".join(f"1,X{at}\n" for at in range(501)), "more than 500 codes"),
    ],
    ids=["no id", "names", "empty", "header alone", "single codes", "too many"],
)
def test_unusable_claims_are_refused(audit, tmp_path, text, message):
    (path := tmp_path / "claims.csv").write_text(text)
    with pytest.raises(ShallowcodeError, match=message):
        audit(path, reference=path)
