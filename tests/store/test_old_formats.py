"""Each `format-N` was trained on the toy notes when N was new. It and its results must never be made again."""

import json
from pathlib import Path

import pytest

import shallowcode
from shallowcode.store.manifest import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    model = Path(__file__).parent / f"format-{request.param}"
    assert json.loads((model / "manifest.json").read_text())["format"] == request.param
    return model, json.loads(model.with_suffix(".json").read_text())


@pytest.mark.parametrize("retriever", ["arrays", "lucene"])
def test_it_codes_as_it_did(stored, retriever):
    model, then = stored
    coded = shallowcode.load(model, retriever=retriever).code(then["text"])
    wanted = [[code, text, pytest.approx(score, abs=0.02)] for code, text, score in then["facts"]]
    assert [[fact.code, fact.text, fact.score] for fact in coded.facts] == wanted
    assert {code.code for code in coded.codes} == set(then["codes"])


def test_an_adapted_icd_model_keeps_its_selector_and_guidelines():
    """`format-2-icd` was adapted to notes that never bill hyperlipidemia or reflux."""
    model = Path(__file__).parent / "format-2-icd"
    coder = shallowcode.load(model)
    for then in json.loads(model.with_suffix(".json").read_text()):
        codes = coder.code(then["text"]).codes
        assert {code.code: code.score for code in codes} == pytest.approx(then["codes"], abs=0.1)
        assert {flag.kind for code in codes for flag in code.flags} >= set(then["flags"])


def test_it_can_be_adapted(stored, tmp_path, make_notes):
    model, then = stored
    shallowcode.train(make_notes(10, seed=4), from_model=model, out=tmp_path)
    assert {code.code for code in shallowcode.load(tmp_path).code(then["text"]).codes} == set(then["codes"])
