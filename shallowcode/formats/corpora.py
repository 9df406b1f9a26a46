"""Labelled corpora: telling the format, and checking the labels."""

from collections.abc import Collection
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files import naming, read_lines
from shallowcode.formats import biocreative
from shallowcode.formats.codiesp import read_codiesp, split_of
from shallowcode.formats.jsonl import read_jsonl
from shallowcode.formats.notes import JSON_LINES
from shallowcode.formats.pubtator import PASSAGE, read_pubtator
from shallowcode.records import Note
from shallowcode.tables import find_header


def read_labelled(path: Path, types: Collection[str] | None = None) -> list[Note]:
    """`types` names the PubTator entity types to keep."""
    kinds = [types] if isinstance(types, str) else types or ()
    notes = _read(path, {kind.strip().lower() for kind in kinds})
    if not notes:
        raise ShallowcodeError(f"{path}: the corpus is empty")
    for note in notes:
        check(note, path)
    return notes


def _read(path: Path, types: Collection[str] | None) -> list[Note]:
    with naming(path):
        path.stat()
    if folder := split_of(path):
        return read_codiesp(path, folder)
    if path.is_dir():
        if not (files := sorted(path.glob("*.jsonl"))):
            raise ShallowcodeError(f"{path}: neither a CodiEsp split nor a folder of .jsonl files")
        return [note for file in files for note in _read(file, types)]
    lines = read_lines(path)
    first = next((line.lstrip() for line in lines if line.strip()), "")
    if path.suffix.lower() in JSON_LINES or first.startswith("{") or not first:
        return list(read_jsonl((line.encode() for line in lines), path, labels=True))
    if find_header(lines, biocreative.COLUMNS, biocreative.REQUIRED):
        return biocreative.read_biocreative(path)
    if any(map(PASSAGE.match, lines)):
        return read_pubtator(path, lines, types)
    raise ShallowcodeError(
        f"{path}: not a corpus. Expected JSON Lines, PubTator, a CodiEsp split, "
        "or a BioCreative table with the columns StringID, Text, Term and Spans"
    )


def check(note: Note, source: Path | str) -> None:
    """Refuse a note that could not be read, or that has a label outside its text."""
    if note.error:
        raise ShallowcodeError(note.error)
    stretches = [("`labelled` stretch", span) for span in note.labelled or ()]
    for label in note.facts or ():
        stretches += [(f"label {label.code}", span) for span in (*label.spans, label.sentence) if span]
    for what, (start, end) in stretches:
        if not 0 <= start < end <= len(note.text):
            fault = "are empty or reversed" if start >= end else f"lie outside its {len(note.text)} characters"
            raise ShallowcodeError(f"{source}: note {note.id}: the offsets {start}-{end} of its {what} {fault}")
