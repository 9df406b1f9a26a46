"""The commonest missed and false codes, each with sentences to look at."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from shallowcode.evaluation.items import Spelling
from shallowcode.evaluation.note_level import Ranking
from shallowcode.records import Span
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS, Terminology
from shallowcode.text.document import Document

_CODES = 10
_EXAMPLES = 2
_LONGEST = 300


def commonest_mistakes(rankings: Sequence[Ranking], spelling: Spelling, terminology: Terminology) -> dict[str, Any]:
    found = {}
    for kind in ("missed", "false"):
        notes: defaultdict[str, list[Ranking]] = defaultdict(list)
        for ranking in rankings:
            for code in ranking.wanted - ranking.chosen if kind == "missed" else ranking.chosen - ranking.wanted:
                notes[code].append(ranking)
        commonest = sorted(notes, key=lambda code: (-len(notes[code]), code))[:_CODES]
        found[kind] = [_mistake(code, notes[code], spelling, terminology) for code in commonest]
    return found


def _mistake(code: str, notes: Sequence[Ranking], spelling: Spelling, terminology: Terminology) -> dict[str, Any]:
    concepts = (terminology.concepts[at] for at in terminology.matching(code))
    concept = next((candidate for candidate in concepts if candidate.system not in INPATIENT_SYSTEMS), None)
    examples = [
        {"note": ranking.pair.note.id, "sentence": _sentence(code, ranking, spelling)}
        for ranking in notes[: 5 * _EXAMPLES]
    ]
    return {
        "code": concept.code if concept else code,
        "name": concept.name if concept else None,
        "count": len(notes),
        "examples": sorted(examples, key=lambda example: example["sentence"] is None)[:_EXAMPLES],
    }


def _sentence(code: str, ranking: Ranking, spelling: Spelling) -> str | None:
    """The sentence of a label with this code, or else that of the best fact behind the code."""
    note, _, ranked = ranking.pair
    places: list[Span] = [
        label.sentence or _sentence_at(note.text, label.spans[0])
        for label in note.facts or ()
        if spelling(label.code) == code and (label.spans or label.sentence)
    ]
    evidence = [item.fact for c in ranked.codes if spelling(c.code) == code for item in c.evidence]
    facts = [fact for at, fact in enumerate(ranked.facts) if at in evidence or spelling(fact.code) == code]
    places += [fact.sentence for fact in sorted(facts, key=lambda fact: -fact.score)]
    return " ".join(note.text[slice(*places[0])][:_LONGEST].split()) if places else None


def _sentence_at(text: str, span: Span) -> Span:
    return next((sentence for sentence in Document(text).sentence_spans if sentence[1] > span[0]), span)
