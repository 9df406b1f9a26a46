"""Text files, whatever their names: HL7 v2, JSON, XML, a table, or else one note."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import suffix_of
from shallowcode.files.tables.delimited import SEPARATORS, delimited_table, header_in
from shallowcode.files.tables.grid import HEADER_WITHIN, is_numbered, width_of
from shallowcode.files.text import MOST_RECORD_CHARACTERS, lines_in, without_binary
from shallowcode.formats.names import JSON_LINES
from shallowcode.notes.columns import has_identifier, line_column, rating, text_columns
from shallowcode.notes.markup.plain import plain_text
from shallowcode.notes.options import Reading
from shallowcode.notes.pieces import whole_notes
from shallowcode.notes.rows import notes_in
from shallowcode.records import MAX_CHARACTERS, Note

STDIN = Path("stdin")

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_HL7_START = re.compile(r"[\s\x1c]*(?:MSH|FHS|BHS)\W\^~")
_XML_START = re.compile(r"\s*<(?:\?xml|ClinicalDocument)")
# With this many digits, a line's first cell is an id and not the number of a list's item.
_LEAST_ID_DIGITS = 4


def text_notes(lines: Iterator[str], name: str, path: Path, reading: Reading) -> Iterator[Note]:
    """By the file's first lines. Each format's libraries are imported only when they are needed."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    first = head[-1] if head else ""
    if _HL7_START.match(first):
        from shallowcode.formats.inputs.hl7v2 import hl7_notes

        return hl7_notes(chain(head, lines), name, str(path))
    if suffix_of(path) in JSON_LINES or _JSON_START.match(first) or (path == STDIN and first.strip() in ("[", "{")):
        return _json_notes(first, chain(head, lines), path, reading)
    head += islice(lines, HEADER_WITHIN)
    if _has_header(head, reading, is_piped=path == STDIN) and (
        table := delimited_table(chain(head, lines), path, partial(rating, reading=reading))
    ):
        return notes_in(table._replace(stem=name), reading)
    text = _whole(chain(head, lines), path)
    if _XML_START.match(text) and "<html" not in text[:1000].lower():
        from shallowcode.formats.inputs.xml import xml_notes

        declared = re.sub(r"\A\s*<\?xml[^>]*>", "", text)  # It may name the encoding that the text has just left.
        return xml_notes(io.BytesIO(declared.encode()), name, path, reading)
    plain = plain_text(text, str(path))
    if len(plain) > MAX_CHARACTERS:
        raise ShallowcodeError(f"{path}: note {name} is above the limit of {MAX_CHARACTERS:,} characters")
    return iter([Note(name, one_note(plain, path), assembled=plain != text)])


def _has_header(head: Sequence[str], reading: Reading, *, is_piped: bool) -> bool:
    """A note may have a line "Report", so a text column counts only beside another, and best beside an id."""

    def is_header(names: Sequence[str]) -> bool:
        if not text_columns(names, reading):
            return False
        if width_of(names) == 1:
            return is_piped and bool(reading.text_column)
        return has_identifier(names) or rating(names, reading) >= 1

    return header_in(head, is_header) is not None


def _whole(lines: Iterator[str], path: Path) -> str:
    text = io.StringIO(newline="")
    for line in lines:
        text.write(line)
        if text.tell() > MOST_RECORD_CHARACTERS:
            raise ShallowcodeError(f"{path}: above the limit of {MOST_RECORD_CHARACTERS:,} characters with its markup")
    return without_binary(text.getvalue().replace("}\r\n\0", "}").replace("}\0", "}"), path)  # As WordPad ends RTF.


def one_note(text: str, path: Path) -> str:
    """Refuse a table of several notes or patients, whose diagnoses would be combined."""
    lines = [line for line in lines_in(text[:MAX_CHARACTERS]) if line.strip()][: 2 * HEADER_WITHIN]
    if any(_is_table([line.split(separator) for line in lines], separator) for separator in SEPARATORS):
        raise ShallowcodeError(
            f"{path}: is a table of several notes; save it as CSV with a header, and give --text-column"
        )
    return text


def _is_table(rows: Sequence[Sequence[str]], separator: str) -> bool:
    """Rows with several ids: below a header that names an id, or from the first line to the last."""
    for at, header in enumerate(rows[:HEADER_WITHIN]):
        if len(header) > 1 and has_identifier(header[:3]):
            column = next(number for number, name in enumerate(header) if has_identifier([name]))
            ids = {row[column].strip() for row in rows[at + 1 :] if len(row) >= len(header)}
            if sum(map(is_numbered, ids)) > 1:
                return True
    firsts = {row[0].strip('" ') for row in rows}
    if len(firsts) < 2 or not all(map(is_numbered, firsts)) or min(map(len, rows)) < 2:
        return False
    is_date = any(re.search(r"\d[/:-]\d", cell) for cell in firsts)
    long_ids = all(
        sum(map(str.isdigit, cell)) >= _LEAST_ID_DIGITS and not re.fullmatch(r"(19|20)\d\d|\w+\.\w+", cell)
        for cell in firsts
    )
    second_ids = separator in "\t|" and all(len(row) > 2 and is_numbered(row[1]) for row in rows)
    return not is_date and (long_ids or second_ids)


def _json_notes(first: str, lines: Iterator[str], path: Path, reading: Reading) -> Iterator[Note]:
    """JSON Lines stream. A list, or an object over several lines, is read whole."""
    from shallowcode.formats.jsonl import note_or_error, parse_json, records_in, records_on

    records = None
    if first.lstrip().startswith("[") or not isinstance(parse_json(first), dict):
        kept = (
            list(lines) if first.lstrip().startswith("[") or first.strip() == "{" or suffix_of(path) == ".json" else []
        )
        if (value := parse_json("".join(kept))) is not None:
            records = records_in(value, path)
        elif first.strip() in ("[", "{"):
            raise ShallowcodeError(f"{path}: not valid JSON; JSON Lines has one whole object on each line")
        lines = chain(kept, lines)
    records = records or records_on(lines, path)
    head = list(islice(records, 1))
    sample = head[0][2] if head and isinstance(head[0][2], dict) else {}
    if "resourceType" in sample:
        from shallowcode.formats.inputs.fhir import fhir_notes

        return fhir_notes(chain(head, records), str(path))
    notes = (note_or_error(value, name, where, reading, labels=False) for name, where, value in chain(head, records))
    line = line_column(list(sample), reading)
    return whole_notes(notes, line, str(path)) if line else notes
