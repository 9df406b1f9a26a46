"""A kidney disease does not take the stage of a cancer or an ulcer: "renal metastasis (stage IV)" is no N18.4."""

import re
from collections.abc import Callable

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import Mention, Wording, within, wording_of
from shallowcode.problems.proposals import Case
from shallowcode.records import Fact, changed
from shallowcode.terminology.concepts import Concept

_STAGED, _UNSPECIFIED = Patterns("N18.1 N18.2 N18.30 N18.31 N18.32 N18.4 N18.5"), "N18.9"
# A fact with one of these words names the disease itself, though it may be misspelt.
_NAMED = re.compile(r"chronic|disease", re.IGNORECASE)
# A comma or an "and" parts a stage from a disease as much as this many words do.
_PARTING, _PER_PARTING = (",", ";", "and", "with"), 3


def with_own_stages(case: Case, concept_of: Callable[[str], Concept | None]) -> Case:
    """Without another's stage, such a fact is the unspecified disease or is none."""
    wording = wording_of(case.document)
    if not (borrowed := _borrowed(wording)) or not (unspecified := concept_of(_UNSPECIFIED)):
        return case
    staged = {concept.code for concept in map(concept_of, _STAGED.patterns) if concept}

    def reread(fact: Fact) -> Fact | None:
        place = wording.place(fact)
        stages = within(wording.found("stage"), place.first, place.end)
        if not stages or not borrowed.issuperset(stage.first for stage in stages) or fact.spans[0] in case.local_names:
            return fact
        if kidneys := wording.near(place, "kidney disease"):
            words = min(kidneys, key=place.distance)
            return changed(wording.fact(words, unspecified, fact.score), explanation=fact.explanation)
        return fact if _NAMED.search(fact.text) else None

    facts = filter(None, (reread(fact) if fact.code in staged else fact for fact in case.facts))
    return case._replace(facts=sorted(facts, key=lambda fact: fact.spans))


def apply(claim: Claim) -> None:
    """The ranker may have given the disease a stage, though each one that the note names is another's."""
    facts, wording = claim.case.facts, claim.wording
    ranked = [p for p in claim.chosen(_STAGED) if p.facts and not any(facts[at].code in _STAGED for at in p.facts)]
    if ranked and 0 < len(_borrowed(wording)) == len(wording.found("stage")):
        claim.replace(ranked, _UNSPECIFIED, Reason("The stage in the note is that of another disease", "I.C.14.a.1"))


def _borrowed(wording: Wording) -> set[int]:
    """The first tokens of the stages that stand nearer to another disease than to the kidneys'."""
    found = set()
    for stage in wording.found("stage"):
        others, kidneys = wording.near(stage, "staged"), wording.near(stage, "kidney disease")
        if any(within(wording.found("due to"), kidney.end, stage.first) for kidney in kidneys):
            continue  # "CKD due to myeloma, stage 3"
        if others and (not kidneys or _apart(wording, stage, others) < _apart(wording, stage, kidneys)):
            found.add(stage.first)
    return found


def _apart(wording: Wording, stage: Mention, diseases: list[Mention]) -> int:
    between = (wording.forms(min(stage.end, each.end), max(stage.first, each.first)) for each in diseases)
    return min(len(forms) + _PER_PARTING * sum(form in _PARTING for form in forms) for forms in between)
