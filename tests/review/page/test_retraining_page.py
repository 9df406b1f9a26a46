"""Retraining from the page: refused, stopped, adopted and taken back."""

import os
from contextlib import closing

import pytest

from shallowcode.review.project import Project

NOTES = 50
PODAGRA = {"code": "G1", "evidence": [[[25, 32]]], "marked": True}
TEXTS = [f"She has asthma. Seen for podagra again on day {number}." for number in range(NOTES)]
# Keeps a retraining from ending before it is stopped, however slow the browser is.
HOLDING = """
import pathlib, sys, time
while "--retrain" in sys.orig_argv and pathlib.Path(__file__).with_name("hold").exists():
    time.sleep(0.1)
"""


@pytest.fixture(scope="module")
def hold(tmp_path_factory):
    """Retraining waits while this file exists."""
    (folder := tmp_path_factory.mktemp("site")).joinpath("sitecustomize.py").write_text(HOLDING)
    return folder / "hold"


@pytest.fixture(scope="module")
def own_server(tmp_path_factory, server_class, toy_model, hold):
    """Not the shared one, since a server remembers how the last retraining ended."""
    Project.create(path := tmp_path_factory.mktemp("retraining") / "p.db")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(hold.parent), prepend=os.pathsep)
        server = server_class(path, "--model", toy_model)
    with closing(server):
        server.wait_for_the_model()
        yield server


@pytest.fixture
def server(own_server):
    Project.create(own_server.path)
    return own_server


def review(reviewer, notes):
    for number in notes:
        reviewer.accept(reviewer.at(number, 1))
        reviewer.give(reviewer.at(number, 2), PODAGRA)


def test_one_that_cannot_be_scored_is_refused_and_one_can_be_stopped(server, add, first, visit, hands, hold):
    add(*TEXTS[:3])
    review(first, [1])
    files = set(server.path.parent.iterdir())
    tab = visit(server, "#/progress")
    tab.do("r")
    tab.sees("#training", "Not retrained: a new model is scored on at least")
    assert tab.texts("#training td")[-1] == "refused"
    hold.touch()
    for key in "rs":  # A run says why it is refused a moment before it ends.
        tab.find(f"[data-focus='key {key}']").wait_for()
        tab.do(key)
    tab.sees("#training", "Stopped")
    hold.unlink()
    assert set(server.path.parent.iterdir()) == files and first.at(3, 2)["entries"] == []


def test_one_that_scores_better_is_used_until_the_reviewer_goes_back(server, add, first, visit):
    add(*TEXTS)
    review(first, range(1, NOTES))
    tab = visit(server, "#/progress")
    tab.do("r")
    tab.find("[data-focus='key b']").wait_for()
    assert tab.texts("#training td")[-2:] == ["66.7% → 100.0%", "adopted"]
    assert [entry["code"] for entry in first.at(NOTES, 2)["entries"] if entry["on"]] == ["G1"]
    tab.sees("#training", "A retrained model is in use")
    tab.do("b")
    tab.find("[data-focus='key r']").wait_for()
    tab.sees("#training", "first model is in use")
    assert first.at(NOTES, 2)["entries"] == []
