"""A note beside its result."""

from dataclasses import replace
from typing import NamedTuple

from shallowcode.coder.encounters.offsets import moved
from shallowcode.formats.results.wording import read_as
from shallowcode.records import CodedNote, Fact, Label, Note


class Result(NamedTuple):
    note: Note
    coded: CodedNote


def as_one_text(result: Result) -> Result:
    """For a format that shows one text: an encounter's notes, each under its id, with offsets that count them all."""
    note, coded = result
    if not coded.notes:
        return result
    titles = (", ".join(filter(None, [f"Note {info.id}", read_as(info.kind)])) for info in coded.notes)
    texts, starts, size = [], dict[str | None, int](), 0
    for title, part in zip(titles, note.parts, strict=True):
        texts.append(f"[{title}]\n{part.text}\n\n")
        starts[part.id], size = size + len(f"[{title}]\n"), size + len(texts[-1])
    facts = tuple(moved(fact, starts[fact.note]) for fact in coded.facts)
    codes = tuple(replace(c, evidence=tuple(moved(e, starts[e.note]) for e in c.evidence)) for c in coded.codes)
    return Result(replace(note, text="".join(texts), parts=()), replace(coded, facts=facts, codes=codes))


def as_labelled(result: Result) -> tuple[Note, tuple[Fact, ...]]:
    """For a corpus format: the note with its result as labels, and the facts behind them."""
    note, coded = as_one_text(result)
    if coded.error is not None:
        return Note(note.id, note.text, meta={**note.meta, "error": coded.error}), ()
    facts = tuple(
        Label(
            code=fact.code,
            system=fact.system,
            spans=fact.spans,
            status=fact.status,
            subject=fact.subject,
            historical=fact.historical,
            entity_type=fact.type.title(),
        )
        for fact in coded.facts
    )
    codes = tuple(Label(code=code.code, system=code.system) for code in coded.codes)
    return replace(note, facts=facts, codes=codes, labelled=None), coded.facts
