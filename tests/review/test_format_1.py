"""A project that format 1 wrote, with every kind of decision, opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import shallowcode


@pytest.fixture
def project(server):
    server.path.unlink()
    with closing(sqlite3.connect(server.path)) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    return server.path


def test_as_a_corpus(project, labels):
    knee = "Pain and stiffness in the left knee."
    assert labels(project) == [
        ("😀 No fever.", "R50.9"),
        (knee, "M25.562", "Pain", "in the left knee"),
        (knee, "M25.669", "stiffness in the left knee"),
        ("He has gout.", "M10.9"),
        ("Mother had asthma.", "J45.909"),
        ("He has gout.", "M10.9"),
        ("He has anemia.", "D64.9"),
    ]
    one, two, three = shallowcode.read_corpus(project)
    assert (one.id, one.meta) == ("one", {"ward": "north"})
    assert (one.facts[0].status, one.facts[-1].subject, one.facts[-1].historical) == ("absent", "family", True)
    assert [own.code for own in one.codes] == ["M25.562", "M10.9", "M25.669"]
    assert (one.labelled, two.labelled, three.facts, three.codes) == (((0, 97),), ((0, 27),), None, None)


def test_in_the_views(project, server, first, second):
    items = [first.open({"id": number}) for number in range(1, 14)]
    assert sum(len(item["history"]) for item in items) == 16
    assert [item["id"] for item in items if item["state"] == "open"] == [7, 11, 12, 13]
    queues = {order: first.next(order)["id"] for order in ("notes", "informative", "code", "skipped", "disputed")}
    assert queues == {"notes": 13, "informative": 13, "code": 13, "skipped": 11, "disputed": 10}
    assert second.next("second")["id"] == 3
    assert [own["text"] for own in server.ask("disputes")] == ["He has a cough."]
    progress = server.ask("progress")
    assert progress["sentences"] == {"open": 2, "reviewed": 7, "disputed": 1}
    assert [(own["sentences"], own["equal"]) for own in progress["agreement"]] == [(3, 1)]
    assert [own["after"]["sentences"]["f1"] for own in server.ask("retraining")["reports"]] == [1]


def test_the_review_goes_on(project, first, labels):
    first.accept(first.next())
    assert labels(project)[-1] == ("She has nausea.", "R11.0")


def test_a_setting_that_names_none_costs_no_suggestion(tmp_path, toy_model):
    shallowcode.add_to_review(path := tmp_path / "p.db", ["She has gout."], model=toy_model)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("""UPDATE notes SET coded_by = 'older', meta = '{"setting": "ward 3"}'""")
    shallowcode.add_to_review(path, ["Known asthma for years."])
    with closing(sqlite3.connect(path)) as db:
        assert ["G1" in entries for (entries,) in db.execute("SELECT entries FROM items WHERE note = 1")] == [True] * 2
    note = shallowcode.read_corpus(path)[0]
    assert note.meta == {"setting": "ward 3"} and shallowcode.load(toy_model).code(note).error is None
