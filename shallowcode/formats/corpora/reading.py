"""Telling a corpus's format."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.streams import HEAD_BYTES, opened, seekable, suffix_of, whole_text
from shallowcode.files.tables.named import has_header
from shallowcode.files.tables.reading import DELIMITED, PARQUET, SHEETS
from shallowcode.files.text import lines_in
from shallowcode.formats.corpora import biocreative
from shallowcode.formats.corpora.bioc import documents_in_json, documents_in_xml, is_bioc_json, read_bioc
from shallowcode.formats.corpora.brat import read_brat
from shallowcode.formats.corpora.checks import check, report_doubts
from shallowcode.formats.corpora.codiesp import read_codiesp, split_of
from shallowcode.formats.corpora.json_lines import lacks_text, read_without_texts
from shallowcode.formats.corpora.label_tables import read_label_tables
from shallowcode.formats.corpora.mdace import is_mdace, read_mdace
from shallowcode.formats.corpora.medcat import read_medcat
from shallowcode.formats.corpora.mentions import is_kept
from shallowcode.formats.corpora.pubtator import PASSAGE, read_pubtator
from shallowcode.formats.jsonl import labelled_notes, parse_json, records_in, records_on
from shallowcode.formats.names import JSON_LINES
from shallowcode.notes.columns import with_kept_columns
from shallowcode.notes.options import Reading
from shallowcode.records import Note

log = logging.getLogger(__name__)

# A folder is read for the first of these kinds that it holds.
_IN_FOLDERS = ((".jsonl", ".ndjson"), (".json", ".xml"), (".pubtator", *DELIMITED, *SHEETS, *PARQUET))
_BIOC_XML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!DOCTYPE )?collection\b")
# FHIR, HL7 v2 and RTF hold no labels.
_NOTES_ALONE = re.compile(r'[\s[]*(\{\s*"resourceType"|\{\\rtf|MSH\W\^)')


class NoCorpusError(ShallowcodeError):
    """The path may still hold notes without labels."""


def read_labelled(path: Path, reading: Reading) -> list[Note]:
    notes = [_of_types(note, reading) for note in read_unchecked(path, reading)]
    if not notes:
        raise NoCorpusError(f"{path}: the corpus is empty")
    if reading.keep is not None:
        notes = [with_kept_columns(note, reading.keep) for note in notes]
    if reading.textless:  # Offsets have no text to lie in.
        notes = [
            replace(n, facts=n.facts and tuple(replace(f, spans=(), sentence=None) for f in n.facts)) for n in notes
        ]
    for note in notes:
        check(note, path)
    report_doubts(notes, path)
    return notes


def _of_types(note: Note, reading: Reading) -> Note:
    if not note.facts:
        return note
    return replace(note, facts=tuple(label for label in note.facts if is_kept(label.entity_type, reading.types)))


def read_unchecked(path: Path, reading: Reading) -> list[Note]:
    with naming(path):
        path.stat()
    if folder := split_of(path):
        return read_codiesp(path, folder, reading.encoding)
    if path.is_dir():
        return _read_folder(path, reading)
    if (notes := _read_file(path, reading)) is None:
        raise NoCorpusError(
            f"{path}: not a corpus. Expected JSON Lines, brat, BioC, PubTator, a MedCATtrainer export, MDACE, CodiEsp, "
            "a BioCreative table, or a table with codes beside an id or a text (name its column with --codes-column)"
        )
    return notes


def _read_folder(folder: Path, reading: Reading) -> list[Note]:
    """JSON Lines at the top are the corpus, whatever the folders below hold."""
    below = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    files = [folder / path for path in below if not any(part.startswith((".", "~$")) for part in path.parts)]
    top = [path for path in files if path.parent == folder]
    level = top if any(suffix_of(path) == ".jsonl" for path in top) else files
    if any(path.suffix.lower() == ".ann" for path in level):
        return read_brat(folder, reading.encoding)
    chosen = next(filter(None, ([path for path in level if suffix_of(path) in kinds] for kinds in _IN_FOLDERS)), [])
    if not (found := _read_files(chosen, reading)):
        raise NoCorpusError(f"{folder}: neither a CodiEsp split nor a folder of brat, JSON, XML or tables with codes")
    if skipped := [path.suffix or "no ending" for path in files if path not in found]:
        log.warning("%s: skipping %d other files (%s)", folder, len(skipped), ", ".join(sorted(set(skipped))))
    return [note for notes in found.values() for note in notes]


def _read_files(files: Sequence[Path], reading: Reading) -> dict[Path, list[Note]]:
    """Those that hold a corpus. MDACE's are read together, so that their texts take one pass."""
    values = {path: parse_json(whole_text(path, reading.encoding)) for path in files if suffix_of(path) == ".json"}
    admissions = [(path, value) for path, value in values.items() if is_mdace(value)]
    found: dict[Path, list[Note]] = {path: [] for path, _ in admissions}
    if admissions:
        found[admissions[0][0]] = read_mdace(admissions, reading)
    for path in files:
        if path not in found and (notes := _read_file(path, reading)) is not None:
            found[path] = notes
    return found


def _read_file(path: Path, reading: Reading) -> list[Note] | None:
    """None if it holds no corpus."""
    suffix = suffix_of(path)
    if suffix == ".ann":
        return read_brat(path, reading.encoding)
    if suffix == ".xml":
        return _read_xml(path)
    if suffix in (*SHEETS, *PARQUET):
        return read_label_tables(path, reading)
    return None if suffix in (".docx", ".pdf", ".zip", ".rtf") else _read_text(path, reading)


def _read_xml(path: Path) -> list[Note] | None:
    with opened(path) as file:
        if b"urn:hl7-org:v3" in file.peek(HEAD_BYTES):
            return None
        return read_bioc(documents_in_xml(seekable(file), path), path)


def _read_text(path: Path, reading: Reading) -> list[Note] | None:
    text = whole_text(path, reading.encoding)
    lines = lines_in(text)
    if _NOTES_ALONE.match(text):
        return None
    if isinstance(value := parse_json(text), dict | list):
        items = value if isinstance(value, list) else [value]
        records = [(f"{path}, item {number}", item) for number, item in enumerate(items, 1)]
        return _read_other_json(records, path, reading) or labelled_notes(records_in(value, path), reading)
    if suffix_of(path) in JSON_LINES or text.lstrip()[:1] in ("{", ""):
        records = [(f"{path}, line {at}", parse_json(line)) for at, line in enumerate(lines, 1) if line.strip()]
        return _read_other_json(records, path, reading) or labelled_notes(records_on(lines, path), reading)
    if _BIOC_XML.match(text):
        return _read_xml(path)
    if has_header(lines, biocreative.COLUMNS, biocreative.REQUIRED):
        return biocreative.read_biocreative(path, reading.encoding)
    # A note in a table may have a line that looks like PubTator's.
    if not PASSAGE.match(lines[0]) and (notes := read_label_tables(path, reading)) is not None:
        return notes
    return read_pubtator(path, lines, reading.types) if any(map(PASSAGE.match, lines)) else None


def _read_other_json(records: Sequence[tuple[str, Any]], path: Path, reading: Reading) -> list[Note] | None:
    """None if the records are notes with their texts."""
    values = [value for _, value in records]
    if not values or not isinstance(first := values[0], dict) or "text" in first:
        return None
    if "projects" in first:
        return [note for value in values for note in read_medcat(value, path, reading)]
    if is_bioc_json(first):
        return read_bioc(documents_in_json(values, path), path)
    if is_mdace(first):
        return read_mdace([(path, value) for value in values], reading)
    return read_without_texts(records, path, reading) if lacks_text(first, reading) else None
