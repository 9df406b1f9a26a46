"""The JSON export of MedCATtrainer: projects, their documents, and those documents' annotations."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from pydantic import BaseModel, ConfigDict, Field

from shallowcode.formats.corpora.extras import KEY, extras_of, with_extras
from shallowcode.formats.corpora.mentions import (
    RELATIONS,
    Mention,
    counted_text,
    covering,
    report_left_out,
    system_named,
    with_attributes,
)
from shallowcode.formats.corpora.texts import note_among, texts_for
from shallowcode.formats.jsonl import validated
from shallowcode.notes.options import Reading
from shallowcode.records import Label, Note

log = logging.getLogger(__name__)

_PRESENCE = {"present": "True", "absent": "False"}


class _Model(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _MetaAnnotation(_Model):
    name: str = ""
    value: str | bool | None = None


class _Annotation(_Model):
    cui: str = Field(min_length=1)
    start: int
    end: int
    value: str | None = None
    deleted: bool | None = None
    killed: bool | None = None
    irrelevant: bool | None = None
    meta_anns: dict[str, _MetaAnnotation] | list[_MetaAnnotation] | None = None
    system: str = ""
    entity_type: str | None = None


class _Document(_Model):
    id: str | None = None
    name: str | None = None
    text: str | None = None
    relations: list[Any] | None = None
    annotations: list[_Annotation] = []
    shallowcode: dict[str, Any] | None = None


class _Project(_Model):
    cuis: str | list[str] | None = None
    documents: list[_Document]


class _Export(_Model):
    projects: list[_Project]


def read_medcat(value: object, source: Path, reading: Reading) -> list[Note]:
    """Annotations that a reviewer deleted, terminated or called irrelevant are no labels.

    An export without texts takes them from `--notes`, by the documents' names.
    """
    left_out: Counter[str] = Counter()
    projects = validated(_Export, value, f"{source}, as a MedCATtrainer export").projects
    if any(project.cuis for project in projects):
        log.warning("%s: a project is limited to some concepts, and mentions of others count as no facts", source)
    documents = [document for project in projects for document in project.documents]
    named = [
        (document.name or document.id or f"{source.stem}:{at}", document) for at, document in enumerate(documents, 1)
    ]
    known = texts_for({note_id for note_id, document in named if document.text is None}, reading, str(source))
    notes = []
    for note_id, entry in named:
        where = f"{source}, document {note_id}"
        plain = note_among(known, note_id, where) if entry.text is None else Note(note_id, entry.text)
        notes.append(_note(entry, plain, where, left_out))
    report_left_out(source, left_out)
    return notes


def _note(document: _Document, plain: Note, where: str, left_out: Counter[str]) -> Note:
    left_out[RELATIONS] += len(document.relations or ())
    kept = [
        annotation
        for annotation in document.annotations
        if not (annotation.deleted or annotation.killed or annotation.irrelevant)
    ]
    left_out["rejected annotations"] += len(document.annotations) - len(kept)
    text = counted_text(
        plain.text, [Mention([(annotation.start, annotation.end)], annotation.value, where) for annotation in kept]
    )
    note = replace(plain, text=text, facts=tuple(_label(annotation, left_out) for annotation in kept))
    return note if document.shallowcode is None else with_extras(note, document.shallowcode, where)


def _label(annotation: _Annotation, left_out: Counter[str]) -> Label:
    tasks = (
        annotation.meta_anns
        if isinstance(annotation.meta_anns, dict)
        else {task.name: task for task in annotation.meta_anns or ()}
    )
    label = Label(
        code=annotation.cui,
        system=system_named(annotation.system),
        spans=((annotation.start, annotation.end),),
        entity_type=annotation.entity_type,
    )
    return with_attributes(label, ((name, task.value) for name, task in tasks.items()), left_out)


def write_medcat(notes: Iterable[Note], file: TextIO, user: str | None) -> None:
    """One project. A split mention becomes the stretch that covers it. An upload needs `user` to exist there."""
    documents = [
        {
            "id": number,
            "name": note.id,
            "text": note.text,
            "last_modified": "",
            "annotations": [
                _annotation(at, label, note.text, user or KEY)
                for at, label in enumerate(note.facts or ())
                if label.spans
            ],
            "relations": [],
            KEY: extras_of(note),
        }
        for number, note in enumerate(notes, 1)
    ]
    project = {"name": KEY, "id": 1, "cuis": "", "tuis": "", "documents": documents}
    json.dump({"projects": [project]}, file, default=str)


def _annotation(number: int, label: Label, text: str, user: str) -> dict[str, Any]:
    start, end = covering(label.spans)
    tasks = {
        "Presence": label.status and _PRESENCE.get(label.status, label.status.title()),
        "Subject": label.subject.title(),
        "Time": "Past" if label.historical else "Recent",
    }
    return {
        **{"id": number, "user": user, "cui": label.code, "value": text[start:end], "start": start, "end": end},
        **dict.fromkeys(("validated", "correct"), True),
        **dict.fromkeys(("deleted", "alternative", "killed", "irrelevant", "manually_created"), False),
        "acc": 1.0,
        "meta_anns": {
            name: {"name": name, "value": v, "acc": 1.0, "validated": True} for name, v in tasks.items() if v
        },
        **{key: value for key in ("system", "entity_type") if (value := getattr(label, key))},
    }
