"""Chapters 6 and 9: the deficits that an old stroke has left, and the dominant side."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, lookup, patterns_of
from shallowcode.codesets.wording import Mention
from shallowcode.problems.proposals import Proposal

_STROKES = Patterns("I60-I63 I69 Z86.73")
_SEQUELAE = Patterns("I69")
# The character of I69 for each kind of stroke. One of no stated kind is taken for an infarction.
_KINDS = {"I60": "0", "I61": "1", "I62": "2"}
_SIDED = Patterns("G81", "G83.1-G83.3", *(f"I69.{kind}{deficit}" for kind in "012389" for deficit in "345"))
_WEAKNESS = ("R53.1", "M62.81")
_SEQUELA = Reason("A deficit that an earlier stroke has left", "I.C.9.d.1")


def apply(claim: Claim) -> None:
    if strokes := claim.known(_STROKES):
        _code_sequelae(claim, strokes)
    for proposal in claim.chosen(_SIDED):
        sides = (claim.laterality.stated(claim.case.facts[at]) for at in proposal.facts)
        side = claim.codes.side(proposal.code)
        digit = _dominance(claim, side or next(filter(None, sides), None))
        if digit and (side is None or claim.wording.current("left-handed")):
            claim.replace([proposal], proposal.code[:-1] + digit, Reason("The affected side", "I.C.6.a"))
    if sequelae := claim.chosen(_SEQUELAE):
        _drop_deficits(claim, sequelae)
        claim.drop(Patterns("Z86.73"), sequelae[0], Reason("The stroke has left a deficit", "I.C.9.d.3"))


def _drop_deficits(claim: Claim, sequelae: list[Proposal]) -> None:
    """A sequela's code holds its deficit."""
    for deficit in claim.chosen(patterns_of("stroke_sequelae")):
        ending, effect = lookup("stroke_sequelae", deficit.code) or ("", "")
        holding = [sequela for sequela in sequelae if sequela.code[5:].startswith(ending.rstrip("*"))]
        if holding and effect == "replaces":
            claim.leave_out([deficit], holding[0], _SEQUELA)


def _dominance(claim: Claim, side: str | None) -> str | None:
    """The last character. The right side is dominant unless the note says otherwise."""
    digits = {"right": "3", "left": "2"} if claim.wording.current("left-handed") else {"right": "1", "left": "4"}
    return digits.get(side or "")


def _code_sequelae(claim: Claim, strokes: list[int]) -> None:
    old = {claim.place(at).first: at for at in strokes if _is_old(claim, claim.place(at))}
    only_old = all(claim.place(at).first in old for at in strokes)
    for at in claim.known(patterns_of("stroke_sequelae")) if old else ():
        deficit, fact, wording = claim.place(at), claim.case.facts[at], claim.wording
        beside = [old[first] for first in range(*wording.around(deficit)) if first in old]
        is_linked = (beside and wording.near(deficit, "left by")) or (only_old and wording.near(deficit, "residual"))
        side = claim.codes.side(fact.code) or claim.laterality.stated(fact)
        if not is_linked or wording.near(deficit, "passed") or (fact.code in _WEAKNESS and side is None):
            continue
        stroke = beside[0] if beside else next(iter(old.values()))
        cause = claim.case.facts[stroke].code
        ending, effect = lookup("stroke_sequelae", fact.code) or ("", "")
        kind = cause[4] if cause in _SEQUELAE else _KINDS.get(cause[:3], "3")
        code = f"I69.{kind}{ending}".replace("*", _dominance(claim, side) or "9")
        mentioned = [p for p in claim.proposals.values() if not {at, *beside, stroke}.isdisjoint(p.facts)]
        score = max((proposal.score for proposal in mentioned), default=0.0)
        if score >= claim.sure:
            claim.put(code, [at, stroke], _SEQUELA.flag("combination", (fact.code, cause)), score)
            kept = [p for p in mentioned if (at in p.facts and effect == "adds") or p.code in _SEQUELAE]
            kept += [p for p in mentioned if p.code in _STROKES and p.code[0] == "I" and not only_old]
            claim.replace([proposal for proposal in mentioned if proposal not in kept], code, _SEQUELA)


def _is_old(claim: Claim, stroke: Mention) -> bool:
    if stroke.assertion.historical or stroke.meaning.startswith(("I69", "Z")):
        return True
    wording = claim.wording
    return bool(wording.near(stroke, "long ago")) and not wording.before(stroke, "acute", 3)
