"""The labelled sentences and notes in `kb/`, as the built-in models learn from them."""

from collections.abc import Sequence
from dataclasses import replace

from scripts.drawn_notes import drawn_notes, drawn_procedures
from shallowcode import Fact, Label, Note
from shallowcode.codesets.icd import IcdGuidelines
from shallowcode.formats.marked import read_marked
from shallowcode.problems.proposals import case_of
from shallowcode.resources import DATA
from shallowcode.terminology.concepts import Terminology
from shallowcode.text.document import Document

# What a note counts for beside a real report. Codes that the guidelines gave teach only how to read a lone sentence.
_BY_RULES, _BY_LABELS = 0.2, 0.7


def is_procedure(label: Label) -> bool:
    return len(label.code) == 7 and "." not in label.code


def written_notes(folder: str) -> list[Note]:
    """`procedures` in a note's `meta` says that its file labels them. Such a file's sentences are an inpatient's."""
    found = []
    for path in sorted((DATA / "kb" / folder).glob("*.txt")):
        notes = read_marked(path)
        labelled = any(is_procedure(label) for note in notes for label in note.facts or ())
        meta = {"procedures": labelled, "setting": "inpatient" if labelled else "outpatient"}
        found += [replace(note, meta=meta | dict(note.meta)) for note in notes]
    return found


def diagnoses_only(note: Note) -> Note:
    facts, codes = (labels and tuple(x for x in labels if not is_procedure(x)) for labels in (note.facts, note.codes))
    return replace(note, facts=facts, codes=codes)


def training_notes(notes: Sequence[Note], terminology: Terminology) -> tuple[list[Note], list[str]]:
    """These notes, the sentences, and texts put together from both, all with `codes`; and what a card says of them."""
    sentences, notes = (
        [_first_encounters(note, terminology) for note in group] for group in (written_notes("sentences"), notes)
    )
    guidelines = IcdGuidelines(terminology)
    drawn = drawn_notes([diagnoses_only(note) for note in (*sentences, *notes)], terminology) + drawn_procedures()
    return [_billed(note, terminology, guidelines) for note in (*sentences, *drawn, *notes)], [
        f"{len(sentences)} model-written, model-labelled sentences (kb/sentences)",
        f"{len(notes)} model-written, model-labelled notes (kb/notes)",
        f"{len(drawn)} short texts put together from their mentions and the procedure lexicon",
    ]


def _first_encounters(note: Note, terminology: Terminology) -> Note:
    """An injury's words are the same at every visit, so its 7th character is left to the guidelines."""

    def first(label: Label) -> Label:
        later = (
            len(label.code) == 8
            and label.code[7] in "DGKPS"
            and ("icd10cm", f"{label.code[:7]}A") in terminology.position
        )
        return replace(label, code=f"{label.code[:7]}A") if later else label

    return replace(note, facts=tuple(map(first, note.facts or ())))


def _billed(note: Note, terminology: Terminology, guidelines: IcdGuidelines) -> Note:
    """A lone sentence has no assessment to choose from, so all that the guidelines allow is its codes.

    The same goes for an inpatient's procedures.
    """
    case = case_of(note, Document(note.text), [_fact(note, label, terminology) for label in note.facts or ()])
    proposals = [replace(proposal, score=1.0) for proposal in guidelines.propose(case)]
    allowed = [Label(code=proposal.code) for proposal in guidelines.settle(case, proposals, 1.0)]
    diagnoses = [label for label in allowed if not is_procedure(label)] if note.codes is None else note.codes
    codes = (*diagnoses, *filter(is_procedure, allowed if case.setting == "inpatient" else ()))
    return replace(note, codes=codes, meta={**note.meta, "weight": _BY_RULES if note.codes is None else _BY_LABELS})


def _fact(note: Note, label: Label, terminology: Terminology) -> Fact:
    concept = terminology.concepts[terminology.position["icd10pcs" if is_procedure(label) else "icd10cm", label.code]]
    return Fact(
        code=concept.code,
        system=concept.system,
        name=concept.name,
        type=concept.type,
        spans=label.spans,
        text=" ".join(note.text[start:end] for start, end in label.spans),
        sentence=(0, len(note.text)),
        section=None,
        score=1.0,
        status=label.status or "present",
        subject=label.subject,
        historical=label.historical,
    )
