"""JSON of notes or of FHIR resources: a record on each line, a list, or one object."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import suffix_of
from shallowcode.files.tables.grid import HEADER_WITHIN
from shallowcode.formats.jsonl import Record, note_or_error, parse_json, records_in, records_on
from shallowcode.notes.columns import line_column
from shallowcode.notes.options import Reading
from shallowcode.notes.pieces import whole_notes
from shallowcode.records import Note


def json_notes(first: str, lines: Iterator[str], path: Path, reading: Reading) -> Iterator[Note]:
    """The first sound record tells what all are. `first` is the first of the `lines` that is not blank."""
    records = _records(first, lines, path)
    head: list[Record] = []
    for record in records:
        head.append(record)
        if isinstance(record[2], dict) or len(head) == HEADER_WITHIN:
            break
    sample = head[-1][2] if head and isinstance(head[-1][2], dict) else {}
    if "resourceType" in sample:
        from shallowcode.formats.inputs.fhir import fhir_notes

        return fhir_notes(chain(head, records), str(path))
    notes = (note_or_error(value, name, where, reading, labels=False) for name, where, value in chain(head, records))
    line = line_column(list(sample), reading)
    return whole_notes(notes, line, str(path)) if line else notes


def _records(first: str, lines: Iterator[str], path: Path) -> Iterator[Record]:
    """JSON Lines stream. A list, or an object over several lines, is read whole."""
    may_be_one_value = first.lstrip().startswith("[") or first.strip() == "{" or suffix_of(path) == ".json"
    if not may_be_one_value or isinstance(parse_json(first), dict):
        return records_on(lines, path)
    kept = list(lines)
    if (value := parse_json("".join(kept))) is not None:
        return records_in(value, path)
    if any(line.strip() in ("[", "{") for line in kept[:HEADER_WITHIN]):
        raise ShallowcodeError(f"{path}: not valid JSON; JSON Lines has one whole object on each line")
    return records_on(kept, path)
