"""Workers and resuming, from Python."""

import json
import shutil
from pathlib import Path

import pytest

import shallowcode
from shallowcode import Note, ShallowcodeError, read_notes, write_results
from shallowcode.coder import coder as coding
from shallowcode.coder.engine import ShallowEngine

JOURNAL = Path(".out.jsonl.resume")


@pytest.fixture
def coded_ids(monkeypatch):
    """Of the notes that this process codes, in batches of 4. The note "fault" trips the engine."""
    ids, usual = [], ShallowEngine.__call__

    def watched(engine, notes):
        if any(note.id == "fault" for note in notes):
            raise IndexError("Secret")
        ids.extend(note.id for note in notes)
        return usual(engine, notes)

    monkeypatch.setattr(ShallowEngine, "__call__", watched)
    monkeypatch.setattr(coding, "_BATCH_NOTES", 4)
    return ids


@pytest.fixture
def notes(make_notes, coded_ids):
    odd = Note("odd \ud800", "🙂 She has gout.", meta={"patient_id": 7, "weight": float("nan")})
    return [odd, Note("bad", "", error="unreadable"), *make_notes(12), odd]


@pytest.fixture
def stop(toy_model):
    """Runs a job that is interrupted when it asks for the note after these."""

    def stop(notes, out="out.jsonl", **options):
        def interrupted():
            yield from notes
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            write_results(toy_model, interrupted(), out, **options)

    return stop


def content(path):
    return {own.name: own.read_bytes() for own in path.iterdir()} if path.is_dir() else path.read_bytes()


def test_three_workers_write_what_one_process_gives(toy_model, notes_file, expected):
    assert write_results(toy_model, read_notes(notes_file), "out.jsonl", workers=3) == 2
    assert Path("out.jsonl").read_bytes() == expected


def test_workers_take_the_options_and_read_only_a_little_ahead(toy_model, notes, capsys):
    options, parts, ahead = {"top": 1, "explain": True, "format": "table"}, [], []

    def given():
        for at, note in enumerate(6 * notes):
            parts.append(capsys.readouterr().out)
            ahead.append(at - sum(line.startswith("Note ") for part in parts for line in part.splitlines()))
            yield note

    write_results(toy_model, given(), workers=2, **options)
    together = "".join(parts) + capsys.readouterr().out
    write_results(toy_model, 6 * notes, **options)
    assert together == capsys.readouterr().out and max(ahead) < 40


def test_the_notes_before_an_unusable_input_are_written(toy_model, notes_file, expected, capsysbinary):
    Path("no.csv").write_text("a,b\n1,2\n")
    with pytest.raises(ShallowcodeError, match="no header row"):
        write_results(toy_model, read_notes(notes_file, "no.csv"), format="jsonl", workers=2)
    assert capsysbinary.readouterr().out == expected


def test_a_workers_refusal_reaches_the_caller():
    with pytest.raises(ShallowcodeError, match="nowhere: neither a folder nor"):
        write_results("nowhere", ["gout"], "out.jsonl", workers=2)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "ending", ["txt", "jsonl.gz", "csv", "xlsx", "parquet", "html", "brat", "xml", "bioc.json", "fhir.json", "omop.csv"]
)
def test_every_format_resumes_to_the_same_bytes(toy_model, notes, coded_ids, stop, ending, monkeypatch):
    whole, resumed = Path(f"whole.{ending}"), Path(f"resumed.{ending}")
    write_results(toy_model, notes, whole)
    stop(notes[:5], resumed)
    stop(notes[:9], resumed, resume=True)
    coded_ids.clear()
    monkeypatch.setattr(coding, "_BATCH_NOTES", 3)
    assert write_results(toy_model, notes, resumed, resume=True) == 1
    assert content(resumed) == content(whole) and coded_ids == [note.id for note in notes[8:]]
    assert set(Path().iterdir()) == {whole, resumed}


def test_a_changed_job_is_refused_and_its_journal_kept(toy_model, notes, stop, coded_ids):
    stop(notes)
    other = shutil.copytree(toy_model, "other")
    manifest = json.loads(Path(other, "manifest.json").read_text())
    manifest["codes"]["threshold"] /= 2
    Path(other, "manifest.json").write_text(json.dumps(manifest))
    for what, model, given, options in [
        ("model", other, notes, {}),
        ("input", toy_model, notes[1:], {}),
        ("input", toy_model, notes[:7], {}),
        ("input", toy_model, [*notes[:9], Note(notes[9].id, "gout"), *notes[10:]], {}),
        ("option --top", toy_model, notes, {"top": 1}),
        ("format", toy_model, notes, {"format": "csv"}),
    ]:
        with pytest.raises(ShallowcodeError, match=f"cannot resume, as the {what} has changed"):
            write_results(model, given, "out.jsonl", resume=True, **options)
    coded_ids.clear()
    write_results(shutil.copytree(toy_model, "copy"), notes, "out.jsonl", resume=True)
    assert len(coded_ids) == 3


def test_a_file_that_changed_past_the_coded_notes_is_refused(toy_model, lines, coded_ids):
    Path("in.jsonl").write_bytes(b"".join(lines[10:20]))
    Path("no.csv").write_text("a,b\n1,2\n")
    with pytest.raises(ShallowcodeError, match="no header row"):
        write_results(toy_model, read_notes("in.jsonl", "no.csv"), "out.jsonl")
    Path("in.jsonl").write_bytes(b"".join(lines[10:21]))
    with pytest.raises(ShallowcodeError, match="the input has changed"):
        write_results(toy_model, read_notes("in.jsonl", "no.csv"), "out.jsonl", resume=True)


def test_a_journal_is_discarded_only_on_request(toy_model, notes, stop):
    stop(notes)
    assert JOURNAL.stat().st_mode & 0o077 == 0
    with pytest.raises(ShallowcodeError, match=r"holds 12 coded notes.*--resume.*--restart"):
        write_results(toy_model, ["She has gout."], "out.jsonl")
    assert JOURNAL.exists() and not Path("out.jsonl").exists()
    write_results(toy_model, ["She has gout."], "out.jsonl", restart=True)
    assert json.loads(Path("out.jsonl").read_text())["id"] == "1" and not JOURNAL.exists()


def test_a_damaged_journal_is_named(toy_model, notes, stop):
    stop(notes)
    JOURNAL.write_bytes(JOURNAL.read_bytes()[:5000])
    with pytest.raises(ShallowcodeError, match="is damaged; delete it"):
        write_results(toy_model, notes, "out.jsonl", resume=True)


def test_a_note_that_trips_the_engine_fails_alone(toy_model, coded_ids):
    assert write_results(toy_model, ["gout", Note("fault", "gout"), "asthma"], "out.jsonl") == 1
    errors = [json.loads(line).get("error") for line in Path("out.jsonl").read_text().splitlines()]
    assert errors == [None, "note fault met a fault in shallowcode (IndexError)", None]


def test_the_bars_total_opens_no_document(notes_file):
    Path("letter.pdf").touch()
    notes = read_notes(notes_file, "letter.pdf")
    items = list(notes.tally())
    assert len(items) == len(list(notes)) == 1201 and not isinstance(items[-1], Note)


def test_wrong_calls_are_refused(toy_model):
    with pytest.raises(ShallowcodeError, match="--workers is at least 1"):
        write_results(toy_model, ["gout"], workers=0)
    with pytest.raises(ShallowcodeError, match="--resume needs --out"):
        write_results(toy_model, ["gout"], resume=True)
    with pytest.raises(TypeError, match="give the model's name or folder"):
        write_results(shallowcode.load(toy_model), ["gout"], workers=2)
