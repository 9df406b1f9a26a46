"""From a batch's scored clusters to facts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, pairwise
from operator import not_

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.explain import explanations
from shallowcode.facts.stages import Classifiers, Judgement, Scores
from shallowcode.learn.arrays import Array, offsets, ranges
from shallowcode.records import Fact, changed
from shallowcode.terminology.concepts import Concept
from shallowcode.terminology.usual_procedures import usual_concept
from shallowcode.text.assertion import Assertion

# Changing it takes a third of the time of making a new one.
_BLANK = Fact(code="", system="", name="", type="", spans=(), text="", sentence=(0, 0), section=None, score=0.0)


def facts_of(
    candidates: Candidates, classifiers: Classifiers, scores: Scores, explain: Judgement | None = None
) -> list[list[Fact]]:
    """Each note's facts in text order, with the weak ones that only the selector may want."""
    batch, clusters = candidates.batch, candidates.clusters
    spans = classifiers.spans(candidates, scores)
    rows = np.array(list(spans), np.int64)
    rows = rows[np.lexsort((-scores.final[rows], clusters.passage[rows]))]
    reasons = explanations(candidates, classifiers, explain, rows) if explain else {}
    facts: list[dict[object, Fact]] = [{} for _ in batch.documents]
    notes, rounded, concepts = candidates.note.tolist(), scores.final.round(4).tolist(), _concepts(candidates, rows)
    sentences = batch.passages.sentence[clusters.passage].tolist()
    for row, assertion in _assertions(candidates, rows, linked=explain is not None):
        document, concept, held = batch.documents[notes[row]], concepts[row], spans[row]
        text, sentence = document.text, document.sentence_spans[sentences[row]]
        section = document.section_of[sentences[row]].name
        fact = changed(
            _BLANK,
            code=concept.code,
            system=concept.system,
            name=concept.name,
            type=concept.type,
            spans=held,
            text=text[held[0][0] : held[0][1]] if len(held) == 1 else " ".join([text[a:b] for a, b in held]),
            sentence=sentence if sentence[0] <= held[0][0] else (held[0][0], sentence[1]),
            section=section,
            score=rounded[row],
            status=assertion.status,
            subject=assertion.subject,
            historical=assertion.historical,
            explanation=replace(reasons[row], cues=named_cues(assertion, section)) if explain else None,
        )
        facts[notes[row]].setdefault((fact.spans, fact.system, fact.code), fact)
    return [sorted(found.values(), key=lambda fact: (fact.spans, -fact.score, fact.code)) for found in facts]


def _assertions(candidates: Candidates, rows: Array, *, linked: bool) -> Iterator[tuple[int, Assertion]]:
    """Of these clusters, less those that a phrase masks. Each note's disorders are asked about together."""
    batch, aligned = candidates.batch, candidates.aligned
    group = 2 * candidates.note[rows] + candidates.procedure[rows]
    rows = rows[np.argsort(group, kind="stable")]
    firsts, ends = np.searchsorted(aligned.owner, rows), np.searchsorted(aligned.owner, rows, side="right")
    words, starts = batch.tokens.source[aligned.token[ranges(firsts, ends)[1]]], offsets(ends - firsts)
    for first, end in pairwise(offsets(np.unique(group, return_counts=True)[1]).tolist()):
        document, mentions = batch.documents[candidates.note[rows[first]]], (starts[first : end + 1], words)
        procedures = bool(candidates.procedure[rows[first]])
        found = zip(
            rows[first:end].tolist(), document.assertions(*mentions, procedures=procedures, linked=linked), strict=True
        )
        masks = candidates.index.recipe.masks or document.conventions.has_local_masks
        yield from compress(found, map(not_, document.masked(*mentions, procedures=procedures))) if masks else found


def _concepts(candidates: Candidates, rows: Array) -> dict[int, Concept]:
    terminology, texts, clusters = candidates.index.terminology, candidates.index.texts, candidates.clusters
    found = dict(
        zip(rows.tolist(), map(terminology.concepts.__getitem__, clusters.concept[rows].tolist()), strict=True)
    )
    procedures = rows[candidates.procedure[rows]]
    for row, description in zip(procedures.tolist(), clusters.description[procedures].tolist(), strict=True):
        found[row] = usual_concept(terminology, found[row], texts[description])
    return found


def named_cues(assertion: Assertion, section: str | None) -> tuple[str, ...]:
    return tuple(
        f'{meaning}: "{cue.text}"' if (cue := assertion.cues.get(meaning)) else f"{meaning}: section {section}"
        for meaning in assertion.reasons
    )
