import csv
import io
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from shallowcode.cli.main import main

GOUT = "She has gout."


@pytest.fixture
def code(run, toy_model):
    return partial(run, "code", "--model", toy_model)


@pytest.fixture
def jsonl(code):
    return partial(code, "--format", "jsonl")


def codes(record):
    return [code["code"] for code in record["codes"]]


def test_a_record_has_the_documented_shape(jsonl, write_jsonl):
    notes = write_jsonl(
        {"id": "n1", "text": "🙂\r\n\r\nPain in the left knee.", "mrn": "A", "name": "Doe"}, {"id": "n2", "text": ""}
    )
    result = jsonl(notes)
    record, empty = result.records
    assert all(0.5 < item.pop("score") <= 1 for item in record["facts"] + record["codes"])
    concept = {"code": "P1", "system": "toy", "name": "knee pain"}
    words = {"spans": [[5, 16], [22, 26]], "text": "Pain in the knee"}
    place = {"type": "disorder", "sentence": [5, 27], "section": None}
    assert record == {
        "id": "n1",
        "meta": {"mrn": "A"},
        "model": {"name": "toy", "version": empty["model"]["version"], "terminologies": {"toy": "unknown"}},
        "kind": "other",
        "setting": "outpatient",
        "facts": [concept | words | place | {"status": "present", "subject": "patient", "historical": False}],
        "codes": [concept | {"evidence": [{"fact": 0} | words], "flags": [], "sequence": 1}],
    }
    assert (empty["facts"], empty["codes"], result.status) == ([], [], 0)
    assert result.err == "Notes without any text: 1. The first is n2.\n"


def test_every_kind_of_input_is_coded_in_order(jsonl, write_jsonl):
    Path("ward").mkdir()
    Path("ward/bed.txt").write_text("She has asthma.")
    Path("visit.txt").write_text("She has anemia.")
    notes = write_jsonl({"id": 7, "text": "She has hip pain."})
    records = jsonl("visit.txt", "-", "ward", notes, "--text", GOUT, stdin="She has pneumonia.").records
    found = [(record["id"], *codes(record)) for record in records]
    assert found == [("text", "G1"), ("visit", "A1"), ("stdin", "L2"), ("bed", "L1"), ("7", "P2")]


def test_the_table_gives_codes_with_evidence_and_then_facts(code):
    status, _, _ = result = code("--text", "Pain in the left knee. No gout.", "-", stdin="He lives alone.")
    codes, facts = result.lines[: (at := result.lines.index("Facts"))], result.lines[at:]
    assert any(line.startswith("1 P1 knee pain") and line.endswith("Pain in the … knee") for line in codes)
    assert any(line.startswith("G1 gout") and line.endswith("gout absent") for line in facts)
    assert (status, facts[-2:]) == (
        0,
        ["Note stdin (outpatient rules)", "No codes, as no condition or procedure was found."],
    )


def test_output_is_the_same_on_every_run_and_for_a_note_alone(jsonl, corpus):
    first = jsonl(corpus, "--explain")
    assert first == jsonl(corpus, "--explain")
    assert jsonl("-", "--explain", stdin=corpus.read_text().splitlines()[30]).records == [first.records[30]]


def test_explain_shows_description_features_rivals_and_cues(code, jsonl):
    arguments = ("--text", "No chronic heart failure.", "--explain")
    explanation = jsonl(*arguments).records[0]["facts"][0]["explanation"]
    assert explanation["description"] == "chronic heart failure"
    assert "H2" in [rival["code"] for rival in explanation["overruled"]]
    shown = code(*arguments).out
    for part in (explanation["features"][0]["feature"], "H2 heart failure", 'cue for absent: "no"'):
        assert part in shown


def test_threshold_and_top_cut_the_ranked_codes(jsonl):
    def coded(*options):
        return jsonl("--text", "She has gout. Known chronic heart failure for years.", *options).records[0]

    usual, everything = coded(), coded("--threshold", "0")
    scores = [code["score"] for code in everything["codes"]]
    assert scores == sorted(scores, reverse=True)
    assert sorted(codes(usual)) == ["G1", "H3"] and len(everything["facts"]) >= len(usual["facts"])
    assert codes(coded("--threshold", "1")) == [code["code"] for code in everything["codes"] if code["score"] == 1]
    assert (top := coded("--top", "1"))["codes"] == usual["codes"][:1] and top["facts"] == usual["facts"]


def test_a_lexicon_adds_wording_and_its_edits_take_effect(jsonl):
    assert codes(jsonl("--text", "She has podagra.").records[0]) == []
    for code in ("G1", "A1"):
        Path("ours.csv").write_text(f"Code;Name\n{code.lower()};podagra\n")
        assert codes(jsonl("--text", "She has podagra.", "--lexicon", "ours.csv").records[0]) == [code]


def test_out_takes_its_format_from_the_name_unless_told(code):
    assert code("--text", GOUT, "--out", "new/coded.JSONL") == (0, "", "")
    assert codes(json.loads(Path("new/coded.JSONL").read_text())) == ["G1"]
    code("--text", GOUT, "--out", "coded.jsonl", "--format", "Table")
    assert Path("coded.jsonl").read_text(encoding="utf-8") == code("--text", GOUT).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a file or folder"),
        ("missing.txt", "missing.txt: No such file"),
        ("empty.jsonl --out old.txt", "empty.jsonl: holds no notes"),
        ("-", "holds no notes"),
        ("old.txt --out ./old.txt", "old.txt: is among the inputs"),
        (". --out old.txt", "old.txt: is among the inputs"),
        ("--text x --lexicon old.txt --out old.txt", "old.txt: is among the inputs"),
        ("old.txt --out .", "is a folder"),
        ("old.txt --out old.txt/coded.jsonl", "old.txt/coded.jsonl: "),
        ("old.txt --threshold 50", "from 0 to 1"),
        ("old.txt --threshold nan", "from 0 to 1"),
        ("old.txt --top 0", "at least 1"),
        ("old.txt --lexicon missing.csv", "missing.csv: No such file"),
        ("old.txt --model nowhere", "nowhere: neither a folder nor a built-in model"),
        ("old.txt --format xml", "invalid choice"),
        ("old.txt --format brat", "brat needs --out"),
        ("old.txt --format brat --out .", "is among the inputs"),
        ("--text x --format brat --out .", "holds files that would be lost"),
        ("old.txt --rows facts", "--rows is codes or facts, for the formats csv"),
        ("old.txt --vocabulary .", "--first-id are for the format omop"),
        ("old.txt --encoding ansi-ish", "is no encoding"),
    ],
)
def test_a_wrong_call_exits_with_2_and_changes_nothing(code, arguments, cause):
    Path("old.txt").write_text(GOUT)
    Path("empty.jsonl").touch()
    status, out, err = code(*arguments.split())
    assert (status, out) == (2, "") and cause in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"old.txt": GOUT, "empty.jsonl": ""}


def test_failed_notes_are_named_and_the_others_coded(code, jsonl, write_jsonl):
    notes = write_jsonl({"id": "huge", "text": "Secret " * 285_715}, {"id": "blank"}, {"id": "fine", "text": GOUT})
    status, _, err = result = jsonl(notes)
    huge, blank, fine = result.records
    assert set(huge) == set(blank) == {"id", "meta", "model", "error"}
    assert "note huge has 2,000,005 characters" in err and "line 2: note blank" in err and "Secret" not in err
    assert (status, codes(fine)) == (1, ["G1"])
    assert code(notes).out.count("Not coded: ") == 2


def test_markup_and_control_characters_stay_text(code, jsonl, write_jsonl):
    name = "[/bold] :smile: \x1b[2J\u202e\ud800"
    notes = write_jsonl({"id": name, "text": "She has knee\x1b pain."}, {"id": name})
    _, out, err = code(notes, "--explain")
    assert "Note [/bold] :smile: \ufffd[2J\ufffd\ufffd" in out and "note [/bold]" in err
    assert not set("\x1b\u202e") & set(out + err)
    assert jsonl(notes).records[0]["id"] == name


def test_a_terminal_without_unicode_gets_a_table(toy_model, monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert main(["code", "--model", str(toy_model), "--text", "Pain in the left knee."]) == 0
    assert b"Pain in the ? knee" in terminal.buffer.getvalue()


@pytest.mark.parametrize("form", ["table", "jsonl"])
def test_a_reader_that_stops_early_is_no_failure(toy_model, monkeypatch, form):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["code", "--model", str(toy_model), "--text", GOUT, "--format", form]) == 0


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.CSV", "id,code,"),
        ("r.html", "<!doctype html>"),
        ("r.xml", "<?xml"),
        ("r.fhir.json", '{"resourceType": "Bundle"'),
        ("NOTE_NLP.tsv", "note_nlp_id\t"),
        ("r.omop.csv", "note_nlp_id,"),
        ("r.txt", "Note text"),
    ],
)
def test_each_ending_has_its_format(code, name, start):
    assert code("--text", GOUT, "--out", name).status == 0
    assert Path(name).read_text(encoding="utf-8").startswith(start)


def test_a_table_is_coded_into_a_table_past_its_bad_row(code):
    Path("t.csv").write_text(f"Nr;HPI;ward;bed\n01;Secret;;;x\n02;{GOUT};A;3\n")
    result = code("t.csv", "--id-column", "nr", "--text-column", "hpi", "--keep", "ward", "--format", "csv")
    found = [(row["id"], row["code"], row["ward"], "bed" in row) for row in csv.DictReader(result.lines)]
    assert (result.status, found) == (1, [("01", "", "", False), ("02", "G1", "A", False)])
    assert "t.csv, line 2: more cells" in result.err and "Secret" not in result.err


def test_a_folder_is_replaced_only_while_nobody_works_in_it(code):
    assert [code("--text", GOUT, "--out", "r.brat").status for _ in range(2)] == [0, 0]
    assert "is among the inputs" in code(".", "--out", "r.brat").err
    Path("r.brat/text.ann").write_text("edited")
    assert "would be lost" in code("--text", GOUT, "--out", "r.brat").err
    assert Path("r.brat/text.ann").read_text() == "edited"


@pytest.mark.skipif(not Path("/dev/stdin").exists(), reason="needs /dev/stdin")
def test_the_file_on_standard_input_is_an_input_too(tmp_path):
    (path := tmp_path / "note.txt").write_text(GOUT)
    with path.open() as file:
        command = [sys.executable, "-m", "shallowcode", "code", "-", "--out", path]
        done = subprocess.run(command, stdin=file, capture_output=True, text=True, check=False)
    assert "is among the inputs" in done.stderr and path.read_text() == GOUT


def test_by_and_kind_reach_the_coder(jsonl, write_jsonl):
    notes = write_jsonl(*({"id": at, "stay": at % 2, "text": GOUT} for at in range(3)))
    records = jsonl(notes, "--by", "stay", "--kind", "Discharge").records
    found = [(record["id"], record["setting"], [note["id"] for note in record["notes"]]) for record in records]
    assert found == [("0", "inpatient", ["0", "2"]), ("1", "inpatient", ["1"])]
