"""BioC, as XML or JSON. A fragment is a `location`."""

import datetime
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TextIO

import bioc
from bioc.biocjson.decoder import parse_doc
from bioc.biocjson.encoder import toJSON
from bioc.biocxml.encoder import encode_document
from lxml import etree

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.streams import check_xml
from shallowcode.files.tables.grid import folded
from shallowcode.formats.corpora.extras import KEY, extras_of, with_extras
from shallowcode.formats.corpora.mentions import (
    RELATIONS,
    UNCODED,
    Mention,
    attributes_of,
    codes_in,
    counted_text,
    label_for,
    report_left_out,
    system_named,
    with_attributes,
    without_respelt,
    words_at,
)
from shallowcode.formats.jsonl import parse_json
from shallowcode.notes.columns import meta_of
from shallowcode.records import MAX_CHARACTERS, Fact, Label, Note

_CODE_KEYS = ("code", "identifier", "conceptid", "concept", "cui", "mesh", "omim", "hpo")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# An annotation's infons that are no attributes. Results have the last two.
_KNOWN_KEYS = {*_CODE_KEYS, "type", "system", "name", "score"}
# The library wants all of these, which many writers leave out when they are empty.
_LISTS = ("passages", "sentences", "annotations", "locations")
_EMPTY: dict[str, Any] = {"id": "", "infons": {}, "text": ""}


def documents_in_xml(file: IO[bytes], source: Path) -> list[Any]:
    with parsing(source, "BioC XML"):
        check_xml(file, source)
        file.seek(0)
        documents = bioc.load(file).documents
    if not documents:
        raise ShallowcodeError(f"{source}: not BioC XML, or without a document")
    return documents


def is_bioc_json(value: dict[str, Any]) -> bool:
    return bool(value.keys() & {"documents", "PubTator3", "passages"})


def documents_in_json(values: Iterable[Any], source: Path) -> list[Any]:
    """Each value is a collection, an answer of PubTator 3, or one document."""
    with parsing(source, "BioC JSON"):
        lists = ([value] if "passages" in value else value.get("PubTator3") or value["documents"] for value in values)
        return [parse_doc(_completed(document)) for documents in lists for document in documents]


def _completed(part: dict[str, Any]) -> dict[str, Any]:
    """Fill in the fields that the library requires. Relations are only counted, so their content is dropped."""
    given = {key: value for key, value in part.items() if value is not None}
    given |= {key: int(str(given[key]).removesuffix(".0")) for key in ("offset", "length") if key in given}
    lists = {key: list(map(_completed, given.get(key, ()))) for key in _LISTS}
    return _EMPTY | given | lists | {"relations": [_EMPTY | {"nodes": []} for _ in given.get("relations", ())]}


def bioc_texts(file: IO[bytes], source: Path) -> Iterator[Note]:
    """The documents as notes to code, whatever their annotations."""
    for document in documents_in_xml(file, source):
        try:
            note = _layout(document, source)[0]
            yield Note(note.id, note.text, meta=meta_of(note.meta))
        except ShallowcodeError as error:
            yield Note(str(document.id), "", error=str(error))


def read_bioc(documents: Iterable[Any], source: Path) -> list[Note]:
    left_out: Counter[str] = Counter()
    with parsing(source, "BioC"):
        notes = [_note(document, source, left_out) for document in documents]
    report_left_out(source, left_out)
    return notes


def _layout(document: Any, source: Path) -> tuple[Note, list[tuple[Any, int]]]:
    """The text, and each part that can hold annotations with what to add to their offsets.

    Passages lie at their offsets, counted from the first. One that would overlap the last is moved behind it.
    """
    pieces: list[str] = []
    size, title_end = 0, None
    base = -document.passages[0].offset if document.passages else 0
    parts = [(document, base)]
    for number, passage in enumerate(document.passages):
        shift = base if passage.offset + base >= size else size + 1 - passage.offset
        parts += [(part, shift) for part in (passage, *passage.sentences)]
        for part in passage.sentences if passage.sentences and not passage.text else [passage]:
            gap = max(0, part.offset + shift - size)
            if size + gap > MAX_CHARACTERS:
                raise ShallowcodeError(
                    f"{source}: document {document.id} is above the limit of {MAX_CHARACTERS:,} characters"
                )
            if number == gap == 1 and part is passage and document.passages[0].infons.get("type") == "title":
                title_end = size
            pieces += [("\n" if part is passage and title_end != size else " ") * gap, part.text or ""]
            size += gap + len(pieces[-1])
    meta = {key: value for key, value in document.infons.items() if key != KEY}
    return Note(str(document.id), "".join(pieces), meta=meta, title_end=title_end), parts


def _note(document: Any, source: Path, left_out: Counter[str]) -> Note:
    note, parts = _layout(document, source)
    mentions, facts, codes = [], [], []
    for part, shift in parts:
        left_out[RELATIONS] += len(part.relations)
        for annotation in part.annotations:
            spans = tuple((at.offset + shift, at.offset + at.length + shift) for at in annotation.locations)
            labels = _labels({folded(key): str(value or "") for key, value in annotation.infons.items()}, left_out)
            if spans and labels:
                mentions.append(
                    Mention(spans, annotation.text, f"{source}, document {note.id}, annotation {annotation.id}")
                )
                facts += [replace(label, spans=spans) for label in labels]
            else:
                codes += labels
    note = replace(
        note, text=counted_text(note.text, without_respelt(note.text, mentions, left_out)), facts=tuple(facts)
    )
    if KEY in document.infons:
        note = with_extras(note, parse_json(document.infons[KEY]), f"{source}, document {note.id}")
    elif codes and not facts:
        note = replace(note, facts=None)
    return replace(note, codes=(*(note.codes or ()), *codes)) if codes else note


def _labels(infons: dict[str, str], left_out: Counter[str]) -> list[Label]:
    key = next((key for key in _CODE_KEYS if infons.get(key, "").strip()), "")
    codes = [infons[key].strip()] if key == "code" else codes_in(infons.get(key, ""))
    left_out[UNCODED] += not codes
    system = system_named(infons.get("system", ""))
    labels = (Label(code=code, system=system) if key == "code" else label_for(code, system) for code in codes)
    attributes = [(name, value) for name, value in infons.items() if name not in _KNOWN_KEYS]
    return [
        with_attributes(replace(label, entity_type=infons.get("type") or None), attributes, left_out)
        for label in labels
    ]


def bioc_document(note: Note, found: Sequence[Fact] = (), *, as_json: bool) -> str:
    """`found` are the facts that the labels stand for, if they are results, for their names and scores."""
    if as_json:
        return json.dumps(toJSON(_document(note, found, str)))
    document = encode_document(_document(note, found, lambda text: _NOT_IN_XML.sub(" ", text)))
    return etree.tostring(document, encoding="unicode", pretty_print=True)


def write_bioc(documents: Iterable[str], file: TextIO, *, as_json: bool, day: datetime.date | None = None) -> None:
    header = {"source": KEY, "date": f"{day or datetime.date.today():%Y%m%d}", "key": ""}
    if as_json:
        file.write(json.dumps(header | {"infons": {}})[:-1] + ', "documents": [\n')
        file.writelines(",\n" * bool(at) + document for at, document in enumerate(documents))
        file.write("\n]}\n")
        return
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n')
    file.write("".join(f"<{tag}>{value}</{tag}>\n" for tag, value in header.items()))
    file.writelines(documents)
    file.write("</collection>\n")


def _document(note: Note, found: Sequence[Fact], clean: Callable[[str], str]) -> Any:
    document, text, end = bioc.BioCDocument(), clean(note.text), note.title_end
    document.id = clean(note.id)
    plain = {key: v for key, v in note.meta.items() if isinstance(v, str) and v and clean(key + v) == key + v}
    document.infons = {key: value for key, value in plain.items() if key != KEY}
    rest = {key: value for key, value in note.meta.items() if key not in document.infons}
    if extras := extras_of(replace(note, meta=rest, title_end=None)):
        document.infons[KEY] = json.dumps(extras, default=str)
    parts = {"note": (0, len(text))} if end is None else {"title": (0, end), "abstract": (end + 1, len(text))}
    for kind, (start, stop) in parts.items():
        document.add_passage(bioc.BioCPassage.of_text(text[start:stop], start))
        document.passages[-1].infons["type"] = kind
    for at, label in enumerate(note.facts or ()):
        if not label.spans:
            continue
        infons = {"type": label.entity_type, "code": label.code, "system": label.system} | attributes_of(label)
        infons |= {"name": found[at].name, "score": f"{found[at].score:.4f}"} if found else {}
        annotation = bioc.BioCAnnotation()
        annotation.id, annotation.text = str(at), words_at(text, label.spans)
        annotation.infons = {key: clean(value) for key, value in infons.items() if value}
        annotation.locations = [bioc.BioCLocation(start, stop - start) for start, stop in label.spans]
        document.passages[end is not None and label.spans[0][0] > end].add_annotation(annotation)
    return document
