"""Coding the notes of a stay together."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import lxml.html
import pandas
import pytest
from fhirclient.models.bundle import Bundle

import shallowcode
from shallowcode import Note, read_notes, write_results

ED, DS, OP, XR, PN = "ED note", "Discharge summary", "Operative note", "Radiology report", "Progress note"


def stay(*notes):
    """Each note is its type and its text."""
    rows = [{"note_id": n, "visit": "V", "note_type": kind, "text": text} for n, (kind, text) in enumerate(notes, 1)]
    return read_notes(pandas.DataFrame(rows), by="visit")


def codes(coded):
    return {code.code for code in coded.codes}


def flags(coded, kind):
    return [flag.message for code in coded.codes for flag in code.flags if flag.kind == kind]


def test_diagnoses_combine_across_notes_and_the_evidence_names_its_note(coder):
    notes = (PN, "Family history: colon cancer."), (PN, "Assessment: hypertension."), (PN, "Assessment: CKD stage 4.")
    (coded,) = coder.pipe(stay(*notes))
    assert {"I12.9", "N18.4"} <= codes(coded) and "I10" not in codes(coded)
    evidence = next(code.evidence for code in coded.codes if code.code == "I12.9")
    assert {words.note for words in evidence} == {"2", "3"}
    for words in (*coded.facts, *evidence):
        assert " ".join(notes[int(words.note) - 1][1][a:b] for a, b in words.spans) == words.text
    assert all(coded.facts[words.fact].note == words.note for words in evidence)
    assert coded.id == "V" and [info["id"] for info in coded.to_dict()["notes"]] == ["1", "2", "3"]


def test_an_encounter_of_one_note_has_that_notes_codes(coder):
    text = "Discharge diagnoses: 1. Probable pneumonia. 2. Type 2 diabetes with CKD stage 3a. Procedure: appendectomy."
    (coded,), alone = coder.pipe(stay((DS, text))), coder.code({"text": text, "note_type": DS})
    unnamed = [replace(code, evidence=tuple(replace(e, note=None) for e in code.evidence)) for code in coded.codes]
    assert unnamed == list(alone.codes) and len(unnamed) > 2


@pytest.mark.parametrize(
    ("earlier", "final", "left_out", "reason"),
    [
        ((ED, "Impression: possible pneumonia."), "Gout.", "J18.9", "suspected earlier"),
        ((ED, "Impression: pneumonia."), "Gout. Pneumonia was ruled out.", "J18.9", "discharge summary denies"),
        ((XR, "Impression: cholelithiasis."), "Gout.", "K80.20", "Only a radiology report"),
        ((PN, "Assessment: type 1 diabetes."), "Type 2 diabetes.", "E10.9", "discharge summary gives E11.9"),
        ((PN, "Assessment: CKD stage 4."), "CKD stage 2.", "N18.4", "discharge summary gives N18.2"),
        ((ED, "Impression: left knee pain."), "Right knee pain.", "M25.562", "discharge summary gives M25.561"),
    ],
)
def test_the_discharge_summary_outranks_earlier_notes(coder, earlier, final, left_out, reason):
    (coded,) = coder.pipe(stay(earlier, (DS, f"Discharge diagnoses: {final}")))
    assert coded.codes and left_out not in codes(coded) and (coded.kind, coded.setting) == ("discharge", "inpatient")
    assert reason in next(fact.not_coded for fact in coded.facts if fact.code == left_out and fact.note == "1")
    assert bool(flags(coded, "conflict")) == ("gives " in reason and "radiology" not in reason)


@pytest.mark.parametrize(("after", "is_replaced"), [("Ovarian cyst.", True), ("Same, with an ovarian cyst.", False)])
def test_the_postoperative_diagnosis_outranks_the_guess_before_it(coder, after, is_replaced):
    report = f"PREOPERATIVE DIAGNOSIS: Acute appendicitis.\nPOSTOPERATIVE DIAGNOSIS: {after}"
    (coded,) = coder.pipe(stay((ED, "Impression: acute appendicitis."), (OP, report)))
    assert any(code.startswith("K35") for code in codes(coded)) != is_replaced
    assert any(code.startswith("N83") for code in codes(coded))


def test_the_summary_gives_the_principal_diagnosis_and_what_it_lacks_is_flagged(coder):
    (coded,) = coder.pipe(stay((ED, "Impression: acute pancreatitis."), (DS, "Discharge diagnosis: gout.")))
    assert {code.code: code.sequence for code in coded.codes} == {"M10.9": 1, "K85.90": 2}
    assert flags(coded, "source") == ["K85.90 is not in the discharge summary"]


def test_a_note_that_says_more_covers_one_that_is_silent(coder):
    (coded,) = coder.pipe(
        stay((PN, "Assessment: gallstones."), (PN, "Assessment: acute cholecystitis with gallstones."))
    )
    assert codes(coded) == {"K80.00"}


def test_a_combination_code_keeps_the_conflict_of_its_parts(coder):
    (coded,) = coder.pipe(
        stay((PN, "Assessment: type 1 diabetes. CKD stage 4."), (DS, "Final diagnosis: type 2 diabetes."))
    )
    assert codes(coded) == {"E11.22", "N18.4"} and "Note 1 gives E10" in flags(coded, "conflict")[0]


def test_notes_of_one_rank_that_disagree_are_flagged(coder):
    notes = (PN, "Assessment: left knee pain. Gout."), (PN, "Assessment: right knee pain. She does not have gout.")
    (coded,) = coder.pipe(stay(*notes))
    assert codes(coded) >= {"M25.561", "M25.562", "M10.9"} and len(flags(coded, "conflict")) == 3


@pytest.mark.parametrize("summary", ["nephrectomy", "left nephrectomy", "right nephrectomy"])
def test_the_operative_report_settles_the_procedure(coder, summary):
    notes = (DS, f"Procedure performed: {summary}."), (OP, "Procedure performed: laparoscopic left nephrectomy.")
    (coded,) = coder.pipe(stay(*notes))
    assert [code.code for code in coded.codes if code.system == "icd10pcs"] == ["0TT14ZZ"]


TOY_STAY = (ED, "<p>She has gout.</p>"), (DS, "Known asthma for years. She has gout.")


@pytest.fixture
def written(toy_model, tmp_path):
    def written(name, **options):
        assert write_results(toy_model, stay(*TOY_STAY), tmp_path / name, **options) == 0
        return tmp_path / name

    return written


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_records_and_tables_name_the_notes(written):
    record = json.loads(written("r.jsonl").read_text())
    assert record["notes"] == [
        {"id": "1", "kind": "emergency", "text": "She has gout."},
        {"id": "2", "kind": "discharge"},
    ]
    assert {(row["id"], row["code"], row["evidence_notes"]) for row in rows_of(written("r.csv"))} == {
        ("V", "G1", "1 | 2"),
        ("V", "L1", "2"),
    }
    places = [("1", "8"), ("2", "6"), ("2", "32")]
    assert [(row["note"], row["start"]) for row in rows_of(written("r.csv", rows="facts"))] == places
    omop = rows_of(written("note_nlp.csv"))
    assert [(row["note_id"], row["offset"]) for row in omop] == places and "encounter=V" in omop[0]["term_modifiers"]


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_results_can_be_read_back_as_labels(written, tmp_path, name):
    pandas.DataFrame(TOY_STAY, columns=["note_type", "text"]).assign(visit="V").to_csv(tmp_path / "n.csv", index=False)
    (encounter,) = shallowcode.read_corpus(written(name), notes=tmp_path / "n.csv", by="visit")
    assert {label.code for label in encounter.codes} == {"G1", "L1"} and len(encounter.parts) == 2
    assert not encounter.meta.keys() & {"kind", "setting", "sequence"}


def test_formats_with_one_text_show_each_note_under_its_id(written):
    assert "gout (1); gout (2)" in written("r.txt").read_text()
    page = lxml.html.parse(written("r.html")).getroot()
    assert [span.text_content() for span in page.find_class("solid")] == ["gout", "asthma", "gout"]
    for name in ("r.brat", "r.xml"):
        (note,) = shallowcode.read_corpus(written(name))
        assert [note.text[slice(*fact.spans[0])] for fact in note.facts] == ["gout", "asthma", "gout"]
        assert note.text.startswith("[Note 1, emergency note]\nShe has gout.")


def test_fhir_has_the_encounter_with_its_ranked_diagnoses(written):
    bundle = json.loads(written("r.fhir.json").read_text())
    Bundle(bundle, strict=True)
    found = {entry["fullUrl"]: entry["resource"] for entry in bundle["entry"]}
    (encounter,) = (resource for resource in found.values() if resource["resourceType"] == "Encounter")
    assert encounter["class"]["code"] == "IMP" and {own["rank"] for own in encounter["diagnosis"]} == {1, 2}
    conditions = [found[own["condition"]["reference"]] for own in encounter["diagnosis"]]
    assert all(found[condition["encounter"]["reference"]] is encounter for condition in conditions)
    gout = next(condition for condition in conditions if condition["code"]["text"] == "gout")
    assert [found[own["detail"][0]["reference"]]["identifier"][0]["value"] for own in gout["evidence"]] == ["1", "2"]


def test_training_and_scoring_take_encounters(make_notes, kb, toy_model, tmp_path):
    def stays(count, seed):
        notes = enumerate(make_notes(count, seed))
        return [Note(note.id, note.text, meta={"visit": at % (count // 2)}, facts=note.facts) for at, note in notes]

    shallowcode.train(stays(60, 0), kb=kb, out=tmp_path / "m", by="visit")
    scores = shallowcode.evaluate(stays(20, 1), model=tmp_path / "m", by="visit")
    assert scores["notes"] == 10 and scores["codes"]["f1"] > 0.9
    shallowcode.compare(stays(20, 1), [tmp_path / "m", toy_model], by="visit", report=tmp_path / "c.html")
    assert (tmp_path / "c.html").stat().st_size


def test_a_model_that_reads_one_text_still_names_the_notes():
    coder = shallowcode.load(Path(__file__).parents[1] / "layered" / "format-1")
    (coded,) = coder.pipe(stay((ED, "She has gout."), (DS, "Known asthma for years.")))
    assert [(fact.code, fact.note, fact.spans) for fact in coded.facts] == [
        ("G1", "1", ((8, 12),)),
        ("L1", "2", ((6, 12),)),
    ]
    assert coded.to_dict()["notes"] == [{"id": "1"}, {"id": "2"}]
