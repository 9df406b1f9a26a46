"""`format-1` was written by the first release, from the toy notes. It and its results must never be made again."""

import json
from pathlib import Path

import pytest

import shallowcode

MODEL = Path(__file__).parent / "format-1"
THEN = json.loads(MODEL.with_suffix(".json").read_text())


@pytest.mark.parametrize("retriever", ["arrays", "lucene"])
def test_it_codes_as_it_did(retriever):
    coded = shallowcode.load(MODEL, retriever=retriever).code(THEN["text"])
    wanted = [[code, text, pytest.approx(score, abs=0.02)] for code, text, score in THEN["facts"]]
    assert [[fact.code, fact.text, fact.score] for fact in coded.facts] == wanted
    assert {code.code for code in coded.codes} == set(THEN["codes"])


def test_it_can_be_adapted(tmp_path, make_notes):
    shallowcode.train(make_notes(10, seed=4), from_model=MODEL, out=tmp_path)
    assert {code.code for code in shallowcode.load(tmp_path).code(THEN["text"]).codes} == set(THEN["codes"])
