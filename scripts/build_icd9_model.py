"""Make `models/icd9` from the labels in `kb/`: diagnoses by the GEMs, and procedures whose words are a name.

python -m scripts.build_icd9_model --mtsamples FOLDER --usage FILE
"""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scripts.build_default_model import SETTINGS, parser_for, train_built_in
from scripts.reports import Row, labelled_rows, reports_of, sources_of, usage_in
from scripts.written_notes import diagnoses_only, is_procedure, training_notes, written_notes
from shallowcode import Label, Note
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.problems.usage import usage_of
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, Key, Terminology
from shallowcode.terminology.icd9 import Equivalents
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.packages import package_data
from shallowcode.terminology.sources import read_sources
from shallowcode.text.names import content_stems
from shallowcode.training.folds import Trainer
from shallowcode.training.reports import Report

NAME = "icd9"


def translated(note: Note, equivalents: Equivalents) -> Note:
    """The `icd9` model makes no combination codes, so a fact counts as billed if its category is."""

    def mapped(labels: Iterable[Label]) -> tuple[Label, ...]:
        return tuple(replace(x, code=code, system=ICD9) for x in labels if (code := equivalents.of(x.code)))

    def category(label: Label) -> str:
        return "I10" if label.code[:3] in ("I11", "I12", "I13") else label.code[:3]

    billed = set(map(category, note.codes or ()))
    codes = (Label(code=label.code) for label in note.facts or () if category(label) in billed)
    return replace(note, facts=mapped(note.facts or ()), codes=mapped(codes))


def with_procedures(target: Note, note: Note, titles: Mapping[frozenset[str], str]) -> Note:
    """Add the procedures of `note` if each is spelt as a name. The word before one may belong to it: "open"."""
    found = []
    for label in filter(is_procedure, note.facts or ()):
        (start, end), *rest = label.spans
        longer = ((note.text.rfind(" ", 0, max(0, start - 1)) + 1, end), *rest)
        for spans in (longer, label.spans):
            stems = content_stems(" ".join(note.text[a:b] for a, b in spans))
            if stems in titles and (spans is label.spans or content_stems(note.text[spans[0][0] : start])):
                found.append(replace(label, code=titles[stems], system=ICD9_PROCEDURES, spans=spans))
                break
        else:
            return replace(target, meta={**target.meta, "procedures": False})
    done = (x for x in found if x.status == "present" and x.subject == "patient" and not x.historical)
    billed = (Label(code=x.code, system=x.system) for x in done if note.meta.get("setting") == "inpatient")
    return replace(target, facts=(*(target.facts or ()), *found), codes=(*(target.codes or ()), *billed))


def translated_report(report: Report, equivalents: Equivalents, source: Terminology, target: Terminology) -> Report:
    """Its diagnoses and their wording. No table leads from its procedures to ICD-9's, so those are not scored."""

    def mapped(codes: Iterable[Key]) -> frozenset[Key]:
        found = ((ICD9, equivalents.of(code) or "") for system, code in codes if system == SYSTEM)
        return frozenset(key for key in found if key in target.position)

    labels = tuple(label._replace(codes=codes) for label in report.labels if (codes := mapped(label.codes)))
    wording = tuple(
        mention._replace(concept=target.position[key])
        for mention in report.wording
        for key in mapped([(SYSTEM, source.concepts[mention.concept].code)])
    )
    return report._replace(labels=labels, wording=wording, procedures=False)


def translated_counts(counts: Mapping[Key, Sequence[int]], equivalents: Equivalents) -> dict[Key, list[int]]:
    """An ICD-9 code is used as often as all the codes that lead to it."""
    summed: dict[Key, list[int]] = {}
    for (_, code), row in counts.items():
        if older := equivalents.of(code):
            summed[ICD9, older] = [a + b for a, b in zip(summed.get((ICD9, older), [0] * len(row)), row, strict=True)]
    return summed


def build(out: Path, rows: Sequence[Row], counts: Mapping[Key, Sequence[int]]) -> None:
    """`rows` are labelled reports, and `counts` says how often codes are used. Both are in ICD-10-CM."""
    newer = read_sources(recipe_for(["icd10"]).sources, lexicon=True)
    notes, sources = training_notes(written_notes("notes"), newer)
    recipe, equivalents = recipe_for([NAME]), Equivalents(package_data(ICD9))
    terminology = read_sources(recipe.sources, lexicon=True)
    procedures = (concept for concept in terminology.concepts if concept.system == ICD9_PROCEDURES)
    titles = {
        content_stems(text): concept.code
        for concept in procedures
        for text in (*concept.descriptions, *concept.lexicon)
    }
    notes = [with_procedures(translated(diagnoses_only(note), equivalents), note, titles) for note in notes]
    reports = [translated_report(report, equivalents, newer, terminology) for report in reports_of(rows, newer)]
    usage = usage_of(translated_counts(counts, equivalents))
    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(terminology, recipe, SETTINGS, Path(scratch), reports=reports, usage=usage)
        train_built_in(out, NAME, notes, [*sources_of(rows), *sources], trainer)


if __name__ == "__main__":
    options = parser_for(__doc__, NAME).parse_args()
    build(options.out, labelled_rows(options.mtsamples), usage_in(options.usage))
