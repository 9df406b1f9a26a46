"""Chapters 19 and 21: poisoning, adverse effects, underdosing and long-term use, from the names of drugs."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, patterns_in, phrase_table
from shallowcode.codesets.wording import Mention, within

_POISONS = Patterns("T36-T65")
_OF_NO_DRUG = Patterns("T50.90 T50.91 T65.9 T88.7")
_OF_NO_DRUG_TAKEN_RIGHTLY = Patterns("T50.905 T88.7")
_SELF_HARM = Patterns("R45.851 T14.91 X83")
_CONDITIONS = Patterns("A-R T78 T88.6")
_NONCOMPLIANCE = Patterns("Z91.12-Z91.14 Z91.19")
# The character that gives a code of T36 to T65 its intent.
_ACCIDENT, _ADVERSE, _UNDERDOSE = "1", "5", "6"
_INTENTS = {"accident": _ACCIDENT, "intent unknown": "4", "self-harm": "2", "assault": "3"}
_WHY_UNDERDOSED = {"cost": "Z91.120", "forgot": "Z91.138", "by choice": "Z91.128"}
_NO_REASON = "Z91.148"
# A drug stands within this many tokens of what is said of it: "stopped taking all of his lisinopril".
_TO_DRUG = 4
_ADDRESSED, _SURELY_TREATED = ("diagnoses", "assessment", "plan", None), 0.75
_NOT_TAKEN_NOW = ("allergies", "family", "operation", "procedure")


class _Drug(NamedTuple):
    """A row of `kb/guidelines/drugs.tsv`. Its long-term use is coded beside the conditions that it `treats`."""

    stem: str
    long_term: str
    treats: Patterns

    def code(self, intent: str) -> str:
        return f"{self.stem}{intent}".ljust(len("T50.1X5"), "X") + "A"


@cache
def _drugs() -> dict[str, _Drug]:
    rows = phrase_table("drugs", 3).rows
    return {row: _Drug(stem, code, patterns_in(treats)) for row, (stem, code, treats) in rows.items()}


def _named(claim: Claim) -> Sequence[Mention]:
    return claim.wording.found(None, phrase_table("drugs", 3).vocabulary)


def apply(claim: Claim) -> None:
    poisons = _code_poisonings(claim)
    if claim.chosen(_CONDITIONS):
        _add_adverse_effects(claim, poisons)
        _add_underdosing(claim)


def _beside(claim: Claim, words: Mention, *, before: int, after: int) -> Sequence[Mention]:
    """The drugs that are named close to some words, in their sentence."""
    first, end = claim.wording.around(words)
    return within(_named(claim), max(first, words.first - before), min(end, words.end + after + 1))


def _taken_by_mistake(claim: Claim) -> list[Mention]:
    """In "took her aunt's digoxin by mistake" the last words seem to be of the aunt, so the verb says who it was."""
    wording = claim.wording
    slips = (words for words in wording.found("accident") if words.assertion.status == "present")
    verbs = (words for slip in slips for words in wording.before(slip, "ingestion", _TO_DRUG + 1))
    # A relative who "took" something is read as one who cares for the patient, so that verb needs its subject.
    doers = ((verb, wording.forms(verb.first - 1, verb.end)) for verb in verbs)
    return [verb for verb, words in doers if words[-1] != "took" or words[0] in ("he", "she", "patient", "pt", "took")]


def _code_poisonings(claim: Claim) -> set[str]:
    """The stems of the drugs that poisoned the patient. The intent that the note states holds for them all."""
    wording = claim.wording
    overdoses = wording.current("overdose")
    overdoses += [words for harm in wording.current("self-harm") for words in wording.near(harm, "ingestion")]
    overdoses += _taken_by_mistake(claim)
    if not overdoses and not claim.chosen(_POISONS):
        return set()
    stated = ((intent, words) for meaning, intent in _INTENTS.items() for words in wording.current(meaning))
    intent, words = next(stated, (_ACCIDENT, None))
    taken = [drug for overdose in overdoses for drug in _beside(claim, overdose, before=3, after=2 * _TO_DRUG)]
    # Whose drug it was does not matter.
    taken = [drug for drug in taken if drug.assertion.status == "present" and not wording.before(drug, "remedy", 1)]
    for drug in taken:
        code, reason = _drugs()[drug.meaning].code(intent), Reason("A poisoning by this drug", "I.C.19.e.5.b")
        claim.replace(claim.chosen(_OF_NO_DRUG), code, reason)
        claim.add(code, reason, [], [drug])
    for poisoning in claim.chosen(_POISONS) if words else ():
        if claim.codes.intent(poisoning.code) == _ACCIDENT and words:
            code = claim.codes.with_intent(poisoning.code, intent)
            claim.replace([poisoning], code, Reason("The note gives the intent", "I.C.19.e.5.b"), [words])
    if intended := [p for p in claim.chosen(_POISONS) if claim.codes.intent(p.code) == _INTENTS["self-harm"]]:
        claim.drop(_SELF_HARM, intended[0], Reason("The poisoning's code holds the intent", "I.C.20.a.8"))
    return {_drugs()[drug.meaning].stem for drug in taken}


def _add_adverse_effects(claim: Claim, poisons: set[str]) -> None:
    wording, reason = claim.wording, Reason("An adverse effect of this drug", "I.C.19.e.5.a")
    for effect in claim.chosen(_CONDITIONS):
        for place in (place for place in claim.places(effect) if wording.section(place) != "allergies"):
            reactions = [words for words in wording.near(place, "reaction") if words.distance(place) <= _TO_DRUG]
            blamed = claim.blamed(place, _named(claim)) if claim.causes(place) else []
            blamed += [drug for words in reactions for drug in _beside(claim, words, before=1, after=2)]
            for drug in blamed:
                if (row := _drugs()[drug.meaning]).stem not in poisons and not wording.after(drug, "no reaction", 0):
                    claim.replace(claim.chosen(_OF_NO_DRUG), row.code(_ADVERSE), reason)
                    claim.add(row.code(_ADVERSE), reason, [effect], [drug])
    for vague in claim.chosen(_OF_NO_DRUG_TAKEN_RIGHTLY):
        drugs = [drug for place in claim.places(vague) for drug in within(_named(claim), *wording.around(place))]
        if len({drug.meaning for drug in drugs}) == 1:
            claim.replace([vague], _drugs()[drugs[0].meaning].code(_ADVERSE), reason, drugs[:1])


def _add_underdosing(claim: Claim) -> None:
    """Taking less than was prescribed, or stopping on one's own."""
    wording, reason = claim.wording, Reason("Less of this drug was taken than was prescribed", "I.C.19.e.5.c")
    left_off = [words for words in wording.found("left off") if words.assertion.subject == "patient"]
    for words in (*wording.current("underdose"), *left_off):
        why = next((code for meaning, code in _WHY_UNDERDOSED.items() if wording.near(words, meaning)), _NO_REASON)
        # "He stopped his statin" may as well follow advice, so it needs a reason that is the patient's own.
        if wording.near(words, "as told") or (words.meaning == "left off" and not wording.near(words, "unadvised")):
            continue
        for drug in _beside(claim, words, before=0, after=_TO_DRUG) or _beside(claim, words, before=1, after=-1):
            claim.add(_drugs()[drug.meaning].code(_UNDERDOSE), reason, [], [drug])
            claim.replace(claim.chosen(_NONCOMPLIANCE), why, reason)
            claim.add(why, reason, [], [words])


def add_long_term_use(claim: Claim) -> None:
    """Beside a condition that the drug treats, or where the note itself calls its use long-term."""
    if claim.case.kind in ("operative", "radiology"):
        return
    wording, reason = claim.wording, Reason("The patient takes this drug for the long term", "I.C.21.c.3")
    drugs = [drug for drug in _named(claim) if _drugs()[drug.meaning].long_term != "-"]
    stopped = {wording.document.form(drug.first) for drug in drugs if _is_stopped(claim, drug)}
    added = set()
    for drug in drugs:
        row = _drugs()[drug.meaning]
        if row.long_term in added or wording.document.form(drug.first) in stopped or not _is_taken(claim, drug):
            continue
        # A drug that the note only lists says little of this encounter, unless its condition is surely part of it.
        least = claim.sure if wording.section(drug) in _ADDRESSED else _SURELY_TREATED
        treated = [condition for condition in claim.chosen(row.treats) if condition.score >= least]
        if treated or _is_called_long_term(claim, drug):
            claim.add(row.long_term, reason, treated, [drug])
            added.add(row.long_term)


def _is_called_long_term(claim: Claim, drug: Mention) -> bool:
    return any(words.first < drug.first <= words.end + 2 for words in claim.wording.near(drug, "long term"))


def _is_stopped(claim: Claim, drug: Mention) -> bool:
    return bool(claim.wording.before(drug, "stop", 2) or claim.wording.after(drug, "stopped", _TO_DRUG))


def _is_taken(claim: Claim, drug: Mention) -> bool:
    wording, section = claim.wording, claim.wording.section(drug)
    if section in _NOT_TAKEN_NOW or not drug.holds or any(drug.distance(w) < 3 for w in wording.near(drug, "briefly")):
        return False
    if section == "medicines" or _is_called_long_term(claim, drug) or wording.after(drug, "regularly", 5):
        return True
    return bool(wording.before(drug, "takes", 2 * _TO_DRUG))
