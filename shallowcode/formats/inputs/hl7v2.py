"""HL7 v2 messages that carry a document or a report (MDM, ORU), read with python-hl7."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import hl7

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.text import MOST_RECORD_CHARACTERS
from shallowcode.formats.inputs.attachments import attachment_text, from_base64
from shallowcode.formats.inputs.header import columns_of, iso_date
from shallowcode.notes.markup.plain import plain_text, without_hl7_escapes
from shallowcode.records import Note

log = logging.getLogger(__name__)

_SEGMENT = re.compile(r"[A-Z][A-Z0-9]{2}")
_ENVELOPE = ("FHS", "BHS", "BTS", "FTS")
# The frame that a message has on the wire, which often stays in files.
_FRAME = "\x0b\x1c\x1a\ufeff\r\n"
_NARRATIVE, _CODED = ("TX", "FT", "ST", ""), ("CE", "CWE", "CNE")
# OBX-11: deleted, and posted as wrong.
_WITHDRAWN = ("D", "W")
# Section 7.2.3's suffixes of OBX-3, for the parts of a narrative report.
_PARTS = {"IMP": "Impression", "GDT": "Findings", "REC": "Recommendation", "ADT": "Addendum", "TCM": "Technique"}
# Table 0270, as far as it names a kind of note.
_KINDS = {
    **{"DS": "Discharge summary", "OP": "Operative report", "CN": "Consultation", "DI": "Diagnostic imaging"},
    **{"ED": "Emergency department report", "HP": "History and physical", "PR": "Progress note"},
    **{"PN": "Procedure note", "SP": "Surgical pathology", "CD": "Cardiodiagnostics", "TS": "Transfer summary"},
}
# The parser makes objects of every field and component, so a message of nothing but separators would fill the memory.
_MOST_SEPARATORS = 500_000


def hl7_notes(lines: Iterable[str], name: str, source: str) -> Iterator[Note]:
    """A note for each message, or for each patient of a message that has several."""
    for number, segments in enumerate(_messages(lines, source), 1):
        where = f"{source}, message {number}"
        try:
            header, *rest = _parsed(segments, where)
        except ShallowcodeError as error:
            yield Note(f"{name}:{number}", "", error=str(error))
            continue
        patients: list[list[Any]] = [[header]]
        for segment in rest:
            if _name(segment) == "PID" and any(_name(own) == "PID" for own in patients[-1]):
                patients.append([header])
            patients[-1].append(segment)
        yield from (_note(own, f"{name}:{number}", where) for own in patients)


def _messages(lines: Iterable[str], source: str) -> Iterator[list[str]]:
    """Each message's segments. A line that is no segment is a line break that a sender left in the text above it."""
    segments: list[list[str]] = []
    size, bar = 0, "|"
    for line in (own.strip(_FRAME) for own in lines):
        if line.startswith("MSH") and not line[3:4].isalnum() and line[4:5] == "^":
            if segments:
                yield list(map("".join, segments))
            segments, size, bar = [], 0, line[3]
        if (size := size + len(line)) > MOST_RECORD_CHARACTERS:
            raise ShallowcodeError(f"{source}: a message is above the limit of {MOST_RECORD_CHARACTERS:,} characters")
        if _SEGMENT.match(line) and line[3:4] == bar:
            segments += [] if line.startswith(_ENVELOPE) else [[line]]
        elif segments and line:
            segments[-1] += ["\\.br\\", line]
    if segments:
        yield list(map("".join, segments))


def _parsed(segments: Sequence[str], where: str) -> list[Any]:
    message = "\r".join(segments)
    if sum(map(message.count, set(message[3:8]) - {"\\"})) > _MOST_SEPARATORS:
        raise ShallowcodeError(f"{where}: has more fields than the limit of {_MOST_SEPARATORS:,}")
    with parsing(where, "an HL7 v2 message"):
        return list(hl7.parse(message))


def _name(segment: Any) -> str:
    return str(segment[0])


def _field(segment: Any, number: int) -> str:
    """As it was sent. Two quotes are HL7's null."""
    value = str(segment[number]) if number < len(segment) else ""
    return "" if value == '""' else value


def _components(segment: Any, number: int) -> list[list[str]]:
    """Of each repetition, padded so that any of the usual components can be asked for."""
    repetition, component = segment.separators[2:4]
    return [own.split(component) + [""] * 5 for own in _field(segment, number).split(repetition)]


def _note(segments: Sequence[Any], by_place: str, where: str) -> Note:
    first = {_name(segment): segment for segment in reversed(segments)}

    def value(name: str, number: int, component: int = 0) -> str:
        return _components(first[name], number)[0][component].strip() if name in first else ""

    note_id = value("TXA", 12) or value("TXA", 12, 2) or value("OBR", 3) or value("MSH", 10) or by_place
    identifiers = [own for field in (3, 2) if "PID" in first for own in _components(first["PID"], field)]
    identifiers = [own for own in identifiers if own[0] and own[4] not in ("SS", "SSN") and "SSA" not in own[3]]
    times = [("TXA", 4), ("OBR", 7), ("TXA", 6), ("PV1", 45), ("PV1", 44), ("MSH", 7)]
    columns = columns_of(
        patient=min(identifiers, key=lambda own: not own[4].startswith("MR"), default=[""])[0],
        encounter=value("PV1", 19) or value("PID", 18),
        date=next(filter(None, (iso_date(value(*place)) for place in times)), ""),
        sex=value("PID", 8),
        birth_date=iso_date(value("PID", 7)),
        kind=value("TXA", 2, 1) or _KINDS.get(value("TXA", 2), value("TXA", 2)) or value("OBR", 4, 1),
        setting=value("PV1", 2),
    )
    try:
        if value("MSH", 9, 1) == "T11" or value("TXA", 19) == "CA":
            raise ShallowcodeError(f"{where}: cancels its document")
        with parsing(where, "an HL7 v2 message"):
            text = _text(segments, where)
    except ShallowcodeError as error:
        return Note(note_id, "", meta=columns, error=str(error))
    return Note(note_id, text, meta=columns, assembled=True)


def _text(segments: Sequence[Any], where: str) -> str:
    """Observations in their order, each run of them under its name if there are several, with the comments."""
    shown = [own for own in segments if _name(own) == "NTE" or (_name(own) == "OBX" and _holds_words(own))]
    runs = [(key, list(run)) for key, run in groupby(shown, _run_key)]
    is_parted = len({label for (kind, label), _ in runs if kind != "NTE"}) > 1
    parts, faults = [], []
    for (kind, label), run in runs:
        if kind == "ED":
            try:
                parts += _attached(run, where)
            except ShallowcodeError as error:
                faults.append(error)
            continue
        text = plain_text("\n".join(map(_words, run)), where)
        if label and (is_parted or kind in _CODED):
            text = f"{label}:{' ' if len(run) == 1 and kind not in ('TX', 'FT') else chr(10)}{text}"
        parts.append(text)
    has_report = any(kind in _NARRATIVE and any(map(_words, run)) for (kind, _), run in runs)
    if faults and not has_report:
        raise faults[0]
    for fault in faults:
        log.warning("%s; the message's own text is coded", fault)
    if not (text := "\n".join(parts)).strip():
        raise ShallowcodeError(f"{where}: holds no text in an OBX or NTE segment")
    return text


def _holds_words(observation: Any) -> bool:
    kind, is_withdrawn = _field(observation, 2), _field(observation, 11) in _WITHDRAWN
    return not is_withdrawn and (
        bool(_components(observation, 5)[0][4]) if kind == "ED" else kind in (*_NARRATIVE, *_CODED)
    )


def _run_key(segment: Any) -> tuple[str, str]:
    if _name(segment) == "NTE":
        return "NTE", ""
    code, name = _components(segment, 3)[0][:2]
    return _field(segment, 2), _PARTS.get(code.rpartition(segment.separators[4])[2], without_hl7_escapes(name))


def _words(segment: Any) -> str:
    """A repetition is a line. A `^` or `&` that the sender did not escape stays in the text."""
    if _name(segment) == "OBX" and _field(segment, 2) in _CODED:
        return without_hl7_escapes(", ".join(own[1] or own[0] for own in _components(segment, 5)))
    text = _field(segment, 3 if _name(segment) == "NTE" else 5)
    is_rtf = "{\\rtf" in text  # Sent without escapes, where `\~` is RTF's own.
    return text if is_rtf else without_hl7_escapes(text.replace(segment.separators[2], "\n"))


def _attached(run: Sequence[Any], where: str) -> list[str]:
    """A long document is sent in several segments, of which only the last ends in base64's padding."""
    documents: list[tuple[str, str, list[str]]] = []
    for segment in run:
        _, kind, subtype, encoding, data, *_ = _components(segment, 5)[0]
        data = data.replace("\\.br\\", "") if encoding.upper() != "A" else data
        if documents and encoding.lower() in ("base64", "") and not documents[-1][2][-1].endswith("="):
            documents[-1][2].append(data)
        else:
            documents.append((f"{kind}/{subtype}", encoding.lower(), [data]))
    texts = []
    for media_type, encoding, pieces in documents:
        data = without_hl7_escapes("".join(pieces))
        plain = data.encode() if encoding == "a" else bytes.fromhex(data) if encoding == "hex" else None
        texts.append(attachment_text(plain or from_base64(data, where), media_type, where))
    return texts
