from dataclasses import replace
from pathlib import Path

import pytest

from shallowcode import Label, Note, read_corpus

NOTE = {"id": "a", "text": "Knee, hip pain.", "facts": [{"code": "P1", "spans": [[0, 4], [10, 14]]}]}


def test_losses_are_named(run, write_jsonl):
    result = run("convert", write_jsonl(NOTE), "--out", "c.pubtator")
    assert result.status == 0 and "pubtator cannot hold the gaps in split mentions (1 of the notes)" in result.err
    assert read_corpus("c.pubtator")[0].facts == (Label(code="P1", spans=((0, 14),)),)


@pytest.mark.parametrize(("options", "codes"), [((), ["D1", "D2"]), (("--types", "disease"), ["D1"])])
def test_all_types_are_kept_unless_some_are_named(run, options, codes):
    Path("c.txt").write_text("1|t|Gout\n1\t0\t4\tGout\tDisease\tD1\n1\t0\t4\tGout\tChemical\tD2\n")
    run("convert", "c.txt", "--out", "c.xml", *options)
    assert [label.code for label in read_corpus("c.xml", types="all")[0].facts] == codes


def test_notes_without_labels_have_the_ids_that_coding_gives(run):
    for name, text in {"a/n.txt": "Gout.", "b/n.txt": ""}.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    assert run("convert", "a/n.txt", "b/n.txt", "--out", "c.brat").err.count("no labels found") == 1
    assert read_corpus("c.brat") == [Note("a/n.txt", "Gout."), Note("b/n.txt", "")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--out", "notes.jsonl"), "is among the inputs"),
        (("--out", ".", "--format", "brat"), "is among the inputs"),
        (("--out", "c.txt"), "choose a format"),
        (("--out", "c.fhir.json"), "choose a format"),
        (("--out", "-", "--format", "jsonl"), "name a file"),
        (("missing.csv", "--out", "c.csv"), "missing.csv"),
    ],
)
def test_a_refusal_writes_nothing(run, write_jsonl, arguments, cause):
    result = run("convert", write_jsonl(NOTE), *arguments)
    assert result.status != 0 and cause in result.err
    assert [path.name for path in Path().iterdir()] == ["notes.jsonl"]


@pytest.mark.parametrize("out", ["r.jsonl", "r.brat", "r.xml", "r.csv", "r.xlsx", "r.parquet"])
def test_results_are_a_corpus(run, write_jsonl, toy_model, out):
    notes = write_jsonl({"id": "007", "text": "She has gout.", "mrn": "7"}, {"id": "=b", "text": "He lives alone."})
    run(
        "code",
        notes,
        "--model",
        toy_model,
        "--out",
        out,
        *["--rows", "facts"] * (out[2:] in ("csv", "xlsx", "parquet")),
    )
    assert run("convert", out, "--notes", notes, "--out", "c.jsonl").status == 0
    first, second = read_corpus("c.jsonl")
    assert (first.id, first.text, first.meta, second.id, second.facts) == (
        "007",
        "She has gout.",
        {"mrn": "7"},
        "=b",
        (),
    )
    assert [replace(own, sentence=None, system=None) for own in first.facts] == [
        Label(code="G1", spans=((8, 12),), status="present")
    ]


def test_a_converted_corpus_scores_the_same(run, corpus, toy_model):
    run("convert", corpus, "--out", "c.brat")
    before, after = (run("evaluate", own, "--model", toy_model) for own in (corpus, "c.brat"))
    assert before.status == 0 and before.out == after.out
