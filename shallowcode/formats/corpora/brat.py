"""brat standoff: a folder with a .txt and an .ann file for each note.

The `bioc` package reads brat too, but without normalisations, which hold the codes.
"""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.writing import encodable
from shallowcode.files.text import read_lines, read_text
from shallowcode.formats.corpora.extras import extras_of, with_extras
from shallowcode.formats.corpora.mentions import (
    RELATIONS,
    UNCODED,
    Mention,
    attributes_of,
    counted_text,
    label_for,
    qualified,
    report_left_out,
    with_attributes,
    words_at,
)
from shallowcode.formats.destination import FileNames
from shallowcode.formats.jsonl import parse_json
from shallowcode.records import STATUSES, Fact, Label, Note, Span

log = logging.getLogger(__name__)

_EXTRAS = "shallowcode.extras"
_NO_TYPE = "Fact"
_ENTITY = re.compile(r"(T\S+)\s+(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)(?:\s(.*))?")
_REFERENCE = re.compile(r"N\S+\s+\S+ +(\S+) +(\S+)(?:\s.*)?")
_ATTRIBUTE = re.compile(r"[AM]\S+\s+(\S+) +(\S+)(?: +(\S+))?\s*")
_COMMENT = re.compile(r"#\S*\s+\S+ +(\S+)\s?(.*)")
_RELATION = re.compile(r"(?:[RE]\d\S*|\*)\s.*")
_CODE = re.compile(r"[A-Za-z:]*\d[\w.:-]*")
_LINE = re.compile(r"[^\n-\r\x1c-\x1e\x85\u2028\u2029]+")


def _files(folder: Path, suffix: str) -> dict[Path, Path]:
    """The folder's visible files with this suffix, by their paths without it."""
    found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() == suffix)
    return {p.with_suffix(""): p for p in found if not any(part[0] == "." for part in p.relative_to(folder).parts)}


def read_brat(path: Path, encoding: str | None) -> list[Note]:
    """A text without an .ann file is not labelled."""
    folder = path if path.is_dir() else path.parent
    marks = _files(path, ".ann") if path.is_dir() else {path.with_suffix(""): path}
    texts = _files(path, ".txt") if path.is_dir() else {}
    extras, notes = _read_extras(folder, {stem.parent for stem in (*marks, *texts)}), []
    left_out: Counter[str] = Counter()
    names = {stem.relative_to(folder).as_posix(): stem for stem in sorted({*marks, *texts})}
    for name in dict.fromkeys([*(name for name in extras if name in names), *names]):
        stem = names[name]
        note = Note(name, read_text(texts.get(stem, stem.with_name(f"{stem.name}.txt")), encoding))
        if stem in marks:
            note = _with_facts(note, marks[stem], encoding, left_out)
        if name in extras:
            note_extras = dict(extras[name])
            note = with_extras(
                replace(note, id=str(note_extras.pop("id", name))), note_extras, str(stem.parent / _EXTRAS)
            )
        notes.append(note)
    if unmarked := len(texts.keys() - marks.keys()):
        log.warning("%s: %d texts have no .ann file, and count as not labelled", path, unmarked)
    report_left_out(path, left_out)
    return notes


def _read_extras(top: Path, folders: Iterable[Path]) -> dict[str, dict[str, Any]]:
    """By the notes' paths below `top`."""
    extras = {}
    for path in sorted(folder / _EXTRAS for folder in folders if (folder / _EXTRAS).is_file()):
        for record in map(parse_json, filter(str.strip, read_lines(path))):
            if not isinstance(record, dict) or not isinstance(name := record.pop("file", None), str):
                raise ShallowcodeError(f"{path}: damaged; without it, the .txt and .ann files can still be read")
            extras[(path.parent.relative_to(top) / name).as_posix()] = record
    return extras


def _with_facts(note: Note, path: Path, encoding: str | None, left_out: Counter[str]) -> Note:
    entities: dict[str, tuple[str, Mention]] = {}
    references, attributes = defaultdict(list), defaultdict(list)
    comments: defaultdict[str, list[str]] = defaultdict(list)
    events = set()
    for number, line in enumerate(read_lines(path, encoding), 1):
        where = f"{path}, line {number}"
        if found := _ENTITY.fullmatch(line):
            if found[1] in entities:
                raise ShallowcodeError(f"{where}: {found[1]} came before")
            spans = [(int(start), int(end)) for start, end in re.findall(r"(\d+) +(\d+)", found[3])]
            entities[found[1]] = found[2], Mention(spans, found[4], where)
        elif found := _REFERENCE.fullmatch(line):
            references[found[1]].append(found[2])
        elif found := _ATTRIBUTE.fullmatch(line):
            attributes[found[2]].append((found[1], found[3] or "true"))
        elif found := _COMMENT.fullmatch(line):
            comments[found[1]] += [part for part in re.split(r"[\s,;|+]+", found[2]) if part]
        elif _RELATION.fullmatch(line):
            left_out[RELATIONS] += 1
            events.add(line.split()[0])
        elif line.strip():
            raise ShallowcodeError(f"{where}: expected a line of brat, such as `T1<tab>Disorder 0 4<tab>Gout`")
    if lost := references.keys() - entities.keys() - events:
        raise ShallowcodeError(f"{path}: a normalisation refers to {min(lost)[:20]}, which is not there")
    text = counted_text(note.text, [mention for _, mention in entities.values()])
    facts = []
    for key, (kind, mention) in entities.items():
        codes = references[key] or (comments[key] if all(map(_CODE.fullmatch, comments[key])) else [])
        left_out[UNCODED] += not codes
        left_out["annotator notes"] += comments[key] not in ([], codes) and comments[key][0] != "score"
        place: dict[str, Any] = {
            "spans": _joined(mention.spans, text),
            "entity_type": None if kind == _NO_TYPE else kind,
        }
        facts += [with_attributes(replace(label_for(code), **place), attributes[key], left_out) for code in codes]
    return replace(note, text=text, facts=tuple(facts))


def _joined(spans: Sequence[Span], text: str) -> tuple[Span, ...]:
    """Join the fragments that brat cut at a line break."""
    whole: list[Span] = []
    for start, end in spans:
        if whole and whole[-1][1] < start and not _LINE.search(text, whole[-1][1], start):
            start = whole.pop()[0]
        whole.append((start, end))
    return tuple(whole)


class BratNote(TypedDict):
    id: str
    text: str
    annotations: str
    extras: str
    kinds: list[str]


def brat_note(note: Note, found: Sequence[Fact] = ()) -> BratNote:
    """`found` are the facts that the labels stand for, if they are results, for their names and scores."""
    return BratNote(
        id=note.id,
        text=note.text,
        annotations="".join(f"{line}\n" for line in _lines(note, found)),
        extras=json.dumps(extras_of(note), default=str),
        kinds=sorted(set(map(_type, note.facts or ()))),
    )


def write_brat(notes: Iterable[BratNote], folder: Path) -> None:
    name_for, kinds = FileNames(), {_NO_TYPE}
    with (folder / _EXTRAS).open("w", encoding="utf-8") as extras:
        for note in notes:
            name = name_for(note["id"])
            kinds.update(note["kinds"])
            _write(folder / f"{name}.txt", note["text"])
            _write(folder / f"{name}.ann", note["annotations"])
            extras.write(json.dumps({"file": name, "id": note["id"]} | json.loads(note["extras"])) + "\n")
    (folder / "annotation.conf").write_text(_configuration(kinds), encoding="utf-8")


def _write(path: Path, text: str) -> None:
    """Write a space for each NUL and a leading byte-order mark, which a reader would refuse or drop."""
    path.write_bytes(re.sub(r"\0|\A\ufeff", " ", encodable(text)).encode())


def _type(label: Label) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", label.entity_type or _NO_TYPE)


def _lines(note: Note, found: Sequence[Fact]) -> Iterator[str]:
    attributes = 0
    for number, label in enumerate(note.facts or (), 1):
        if not (spans := [line.span() for span in label.spans for line in _LINE.finditer(note.text, *span)]):
            continue
        offsets, fact = ";".join(f"{start} {end}" for start, end in spans), found[number - 1] if found else None
        yield f"T{number}\t{_type(label)} {offsets}\t{words_at(note.text, spans)}"
        reference, name = "_".join(qualified(label, always=True).split()), fact.name if fact else label.code
        yield f"N{number}\tReference T{number} {reference}\t{' '.join(name.split())}"
        for key, value in attributes_of(label).items():
            attributes += 1
            yield f"A{attributes}\t{key.title()} T{number} {value}".removesuffix(" true")
        if fact:
            yield f"#{number}\tAnnotatorNotes T{number}\tscore {fact.score:.2f}"


def _configuration(kinds: Iterable[str]) -> str:
    attributes = (f"Status\tArg:<ENTITY>, Value:{'|'.join(STATUSES)}", "Subject\tArg:<ENTITY>, Value:patient|family")
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    lines = ("[entities]", *sorted(kinds), "[relations]", overlap, "[events]", "[attributes]", *attributes)
    return "\n".join([*lines, "Historical\tArg:<ENTITY>", ""])
