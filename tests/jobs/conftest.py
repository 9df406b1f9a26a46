import json

import pytest

import shallowcode


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def lines(make_notes):
    """JSON Lines for several batches, one of which is slow. Two notes fail."""
    notes = make_notes(1200, seed=3)
    records = [{"id": note.id, "text": note.text, "ward": "é", "patient_id": at % 7} for at, note in enumerate(notes)]
    records[2]["text"] *= 500
    del records[5]["text"], records[900]["text"]
    return [json.dumps(record).encode() + b"\n" for record in records]


@pytest.fixture(scope="session")
def notes_file(lines, tmp_path_factory):
    (path := tmp_path_factory.mktemp("batch") / "notes.jsonl").write_bytes(b"".join(lines))
    return path


@pytest.fixture(scope="session")
def expected(toy_model, notes_file):
    """Their results as JSON Lines, made without a job."""
    coded = shallowcode.load(toy_model).pipe(shallowcode.read_notes(notes_file))
    return "".join(json.dumps(note.to_dict()) + "\n" for note in coded).encode()
