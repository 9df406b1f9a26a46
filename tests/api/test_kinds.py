"""The kind and the setting that a note is coded under, and why its facts were not coded."""

import json

import pytest

import shallowcode
from shallowcode import ShallowcodeError, write_results

PROBABLE = "Final diagnosis: probable pneumonia."
SUMMARY = f"DISCHARGE SUMMARY\n\n{PROBABLE}\n"


def outcome(coded):
    return coded.kind, coded.setting, [code.code for code in coded.codes]


@pytest.mark.parametrize(
    ("note", "kind", "setting"),
    [
        ({"text": SUMMARY}, "discharge", "inpatient"),
        ({"text": SUMMARY, "note_type": "Progress Notes"}, "discharge", "inpatient"),
        ({"text": SUMMARY, "note_type": "Office Visit"}, "office", "outpatient"),
        ({"text": SUMMARY, "patient_class": "Observation"}, "discharge", "outpatient"),
        ({"text": PROBABLE, "CATEGORY": "Discharge summary"}, "discharge", "inpatient"),
    ],
)
def test_columns_overrule_what_is_read(coder, note, kind, setting):
    assert outcome(coder.code(note)) == (kind, setting, ["J18.9"] * (setting == "inpatient"))


def test_the_option_overrules_the_column_and_a_column_steers_though_it_is_not_kept(toy_model, tmp_path):
    (path := tmp_path / "n.csv").write_text("id,note_type,text\n1,Op Note,She has gout.\n")
    for options, kind in (({}, "operative"), ({"kind": "discharge"}, "discharge")):
        write_results(toy_model, shallowcode.read_notes(path, keep=[]), tmp_path / "r.jsonl", **options)
        record = json.loads((tmp_path / "r.jsonl").read_text())
        assert (record["kind"], record["meta"]) == (kind, {})
    with pytest.raises(ShallowcodeError, match="the kind is one of office, "):
        shallowcode.load(toy_model, kind="letter")


@pytest.mark.parametrize(
    ("text", "words", "reason"),
    [
        ("Assessment: possible pneumonia.", "pneumonia", "not coded for an outpatient (IV.H)"),
        ("Her husband has pneumonia.", "pneumonia", "someone else's"),
        ("Assessment: pneumonia. Cough.", "Cough", "J18.9"),
        ("Office visit. We performed a colonoscopy today.", "colonoscopy", "Procedures are coded for inpatients"),
    ],
)
def test_a_fact_without_a_code_has_its_reason(coder, text, words, reason):
    assert reason in next(fact for fact in coder.with_reasons().code(text).facts if fact.text == words).not_coded


def test_reasons_come_only_on_request_and_only_where_a_code_could_be_expected(toy_model):
    text = "She has gout. Known asthma for years. No anemia."
    plain, explained = (shallowcode.load(toy_model, top=1, explain=asked).code(text) for asked in (False, True))
    assert not any("not_coded" in fact for fact in plain.to_dict()["facts"])
    reasons = {fact.code: fact.not_coded for fact in explained.facts}
    assert reasons.pop(explained.codes[0].code) is None and reasons.pop("A1") is None
    assert list(reasons.values()) == ["As a code it is not among the top 1"]


def test_the_page_gives_the_reasons_unasked(coder, tmp_path):
    write_results(coder, ["Her husband has pneumonia."], tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "Not coded. It is someone else&#39;s" in page and "No codes, as all that was found" in page
