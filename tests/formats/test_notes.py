import io
import sys

import pytest

from shallowcode import Note, ShallowcodeError, read_notes

TWO = b'{"id": "a", "text": "Gout."}\n{"id": "b", "text": "Asthma."}\n'


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def piped(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    return list(read_notes("-"))


def test_a_text_is_kept_as_it_is_but_for_the_byte_order_mark(tmp_path):
    text = "\n {Ménière}\r\n\f🙂 e\u0301\r"
    assert list(read_notes(written(tmp_path / "visit.txt", text.encode("utf-8-sig")))) == [Note("visit", text)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_usual_encodings_give_the_same_text(tmp_path, encoding):
    (note,) = read_notes(written(tmp_path / "visit.txt", "Known Ménière".encode(encoding)))
    assert note == Note("visit", "Known Ménière")


def test_a_folder_is_read_in_order_without_hidden_files_and_other_formats(tmp_path, caplog):
    for name in ("z.TXT", "ward/a.txt", ".git/x.txt", ".DS_Store", "scan.png"):
        written(tmp_path / name, b"Gout.")
    written(tmp_path / "x.jsonl", TWO)
    assert [note.id for note in read_notes(tmp_path)] == ["ward/a", "a", "b", "z"]
    assert "skipping 1 files" in caplog.text


def test_files_of_one_name_get_their_paths_as_ids(tmp_path):
    one, other = (written(tmp_path / ward / "visit.txt", b"Gout.") for ward in "ab")
    assert [note.id for note in read_notes(one, other)] == [one.as_posix(), other.as_posix()]


@pytest.mark.parametrize(
    ("name", "cause"), [("missing.txt", "No such file"), ("notes.doc", "save it as .docx"), ("", "holds no .txt")]
)
def test_an_unusable_input_is_refused_before_any_note_is_read(tmp_path, name, cause):
    written(tmp_path / "notes.doc", b"")
    with pytest.raises(ShallowcodeError, match=cause):
        read_notes(tmp_path / name)


def test_a_huge_file_is_refused_by_name(tmp_path):
    (note,) = read_notes(written(tmp_path / "huge.txt", b"gout\n" * 1_700_000))
    assert "note huge is above the limit of 2,000,000" in note.error


@pytest.mark.parametrize("name", ["notes.jsonl", "notes.txt"])
@pytest.mark.parametrize(
    "content",
    [
        TWO,
        b"\xef\xbb\xbf" + TWO,
        TWO.replace(b"\n", b"\r\n"),
        TWO.replace(b"\n", b"\r"),
        b"\n" + TWO.replace(b"\n", b"\n  \n"),
        TWO.replace(b'"id"', b'"ID"').replace(b'"text"', b'"Text "'),
    ],
)
def test_json_lines_as_they_are_saved_or_piped(tmp_path, monkeypatch, name, content):
    expected = [Note("a", "Gout."), Note("b", "Asthma.")]
    assert list(read_notes(written(tmp_path / name, content))) == piped(monkeypatch, content) == expected


def test_other_keys_become_meta_and_a_missing_id_the_line(tmp_path):
    content = b'{"id": 0, "text": "", "ward": "A", "age": NaN, "meta": {"k": 1}, "codes": 3}\n\n{"text": "Gout."}'
    assert list(read_notes(written(tmp_path / "n.jsonl", content), keep="all")) == [
        Note("0", "", meta={"k": 1, "ward": "A", "age": None}),
        Note("n:3", "Gout."),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "Secret', "not valid JSON"),
        (b'[{"text": "Secret"}]', "expected an object"),
        (b'{"remark": "Secret"}', 'no string under "text"'),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(monkeypatch, line, cause):
    bad, *others = piped(monkeypatch, line + b"\n" + TWO)
    assert "stdin, line 1: " in bad.error and cause in bad.error and "Secret" not in bad.error
    assert [note.text for note in others] == ["Gout.", "Asthma."]


def test_other_standard_input_is_one_note(monkeypatch):
    assert piped(monkeypatch, b"Gout.\r\nAsthma.") == [Note("stdin", "Gout.\r\nAsthma.")]
    assert piped(monkeypatch, b"") == []
    assert "--encoding" in piped(monkeypatch, b"\x81\0\0")[0].error


@pytest.mark.parametrize(
    ("record", "options", "note"),
    [
        ('{"text": "a", "hadm_id": 5, "title_end": 1}', {}, Note("n:1", "a", meta={"hadm_id": 5, "title_end": 1})),
        ('{"id": 1, "text": "a", "note": "b", "meta": "{}"}', {}, Note("1", "a", meta={"note": "b", "meta": "{}"})),
        ('{"note_id": "07", "text": "a"}', {}, Note("07", "a", meta={"note_id": "07"})),
        ('{"note_id": "07", "note_text": "a"}', {}, Note("07", "a")),
        ('{"id": 1, "nr": 2, "text": "a"}', {"id_column": "nr"}, Note("2", "a", meta={"id": 1})),
        ('[\n{"id": 1,\n"hpi": "a"}\n]', {"text_column": "hpi"}, Note("1", "a")),
    ],
)
def test_the_keys_of_json(tmp_path, record, options, note):
    assert list(read_notes(written(tmp_path / "n.json", record.encode()), keep="all", **options)) == [note]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n.txt", "Report\nGout.\nAsthma."),
        ("n.txt", "a\n\ufeffb"),
        ("n.txt", "1\tGout\n2\tAsthma"),
        ("n.txt", "MRN|Age\n12345|7\nTest|Value\nNa|140"),
        ("n.txt", "2019, gout\n2021, asthma"),
    ],
)
def test_a_note_is_not_taken_for_something_else(tmp_path, name, text):
    assert list(read_notes(written(tmp_path / name, text.encode()), text_column="report")) == [Note("n", text)]


def test_joined_files_and_a_table_can_be_piped(monkeypatch):
    assert [note.id for note in piped(monkeypatch, (b"\xef\xbb\xbf" + TWO) * 2)] == list("abab")
    assert piped(monkeypatch, b"id;text\n07;Gout.\n") == [Note("07", "Gout.")]


def test_what_a_folder_only_links_to_is_not_skipped_in_silence(tmp_path, caplog):
    (tmp_path / "file.txt").symlink_to(written(tmp_path / "a.txt", b"Gout."))
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.txt").symlink_to("nowhere")
    assert [note.id for note in read_notes(tmp_path)] == ["a", "file"]
    assert "loop: skipped" in caplog.text and "gone.txt: skipped" in caplog.text
