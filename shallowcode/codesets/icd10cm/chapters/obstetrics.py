"""Chapter 15: its priority, the trimester, the weeks of gestation and the outcome of delivery."""

from bisect import bisect_right

from shallowcode.codesets.icd10cm.chapters.births import Birth
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.stated import LISTED, OF_A_DELIVERY, add_stated
from shallowcode.codesets.icd10cm.tables import Patterns, lookup, patterns_in
from shallowcode.codesets.icd10cm.trimesters import CHILDBIRTH, TRIMESTERS, in_phase

_CHAPTER = Patterns("O")
_PHASED = Patterns("O Z34")
_COMPLICATIONS = Patterns("O00-O77 O85-O9A")
_ABORTIVE = Patterns("O00-O08 Z33.2")
_NORMAL = Patterns("O80 O82 Z33.1 Z34")
_PRENATAL = Patterns("O09 Z33.1 Z34")
_PRETERM_LABOR, _RUPTURE = Patterns("O60.0 O60.10"), Patterns("O42.90")
_WEEKS, _OUTCOMES = Patterns("Z3A"), Patterns("Z37")
_MATERNAL, _OF_THIS_PREGNANCY = Patterns("O Z34 Z37 Z3A"), Patterns("O10-O15 O21.0 O21.1 O24 O26.6 O44 O45")
# "The baby" stands at most this many tokens before what is said of it.
_TO_THE_BABYS = 10
_OF_THE_CHILD = Patterns("P Z38")
# The weeks at which the second and third trimesters start, and at which a pregnancy is at term and past it.
_TRIMESTER_STARTS, _TERM, _PAST_TERM = (14, 28), 37, 41
_FEWEST_CODED_WEEKS, _MOST_CODED_WEEKS = 8, 42


def apply(claim: Claim, birth: Birth) -> None:
    if not birth.is_maternal:
        return
    if incidental := claim.wording.current("incidental pregnancy"):
        claim.add("Z33.1", Reason("The note calls the pregnancy incidental", "I.C.15.a.1"), [], incidental[:1])
        return
    if not claim.chosen(_ABORTIVE):
        if birth.delivery:
            _leave_out_the_babys(claim)
        if birth.is_pregnant:
            _confirm_complications(claim, birth)
            add_stated(claim, OF_A_DELIVERY if birth.delivery else ("pregnancy",))
            _give_priority(claim)
        _set_term(claim, birth)
        _set_trimester(claim, birth)
        _add_weeks(claim, birth)
        _add_outcome(claim, birth)
    if complications := claim.chosen(_COMPLICATIONS):
        claim.drop(_NORMAL, complications[0], Reason("The pregnancy or delivery has a complication", "I.C.15.n.1"))
    if maternal := claim.chosen(_MATERNAL):
        claim.drop(_OF_THE_CHILD, maternal[0], Reason("The child's codes are not for the mother", "I.C.16.a.1"))


def _leave_out_the_babys(claim: Claim) -> None:
    """What a delivery's record says of "the baby" is not the mother's."""
    for proposal in [each for each in claim.proposals.values() if each.facts and each.code not in _MATERNAL]:
        if all(claim.wording.before(place, "the baby", _TO_THE_BABYS) for place in claim.places(proposal)):
            del claim.proposals[proposal.code]


def _confirm_complications(claim: Claim, birth: Birth) -> None:
    """The selector has seen few pregnancies. A complication in a delivery's record or an assessment is coded."""
    current = (at for at in claim.known(_OF_THIS_PREGNANCY) if not claim.case.facts[at].historical)
    known = {at for at in current if birth.delivery or claim.wording.section(claim.place(at)) in LISTED}
    for proposal in sorted(claim.proposals.values(), key=lambda proposal: -proposal.score):
        is_new = proposal.code in _OF_THIS_PREGNANCY and not claim.chosen(Patterns(proposal.code[:3]))
        if is_new and not known.isdisjoint(proposal.facts):
            claim.confirm(proposal, Reason("A complication of this pregnancy", "I.C.15.a.1"), [])


def _give_priority(claim: Claim) -> None:
    """Any condition complicates a pregnancy, unless the note says that it does not."""
    reason = Reason("A condition in pregnancy takes a code of chapter 15", "I.C.15.a.1")
    for condition in claim.chosen():
        if row := lookup("in_pregnancy", condition.code):
            code, effect, unless = row
            if others := claim.chosen(patterns_in(unless)):
                if effect == "replaces":
                    claim.replace([condition], others[0].code, reason)
            elif effect == "replaces":
                claim.replace([condition], code, reason)
            else:
                claim.add(code, reason, [condition])


def _set_term(claim: Claim, birth: Birth) -> None:
    """Some codes say whether the pregnancy has reached its term, or has passed it."""
    if not birth.weeks:
        return
    (weeks, words), reason = birth.weeks, Reason("The stage of the pregnancy", "I.C.15.a.3")
    claim.replace(claim.chosen(_RUPTURE), "O42.92" if weeks >= _TERM else "O42.919", reason)
    if birth.delivery and weeks < _TERM:
        claim.replace(
            claim.chosen(_PRETERM_LABOR), "O60.14X0" if weeks >= _TRIMESTER_STARTS[-1] else "O60.12X0", reason
        )
    if weeks >= _PAST_TERM and not claim.chosen(Patterns("O48")):
        claim.add("O48.1" if weeks > _MOST_CODED_WEEKS else "O48.0", reason, [], [words])


def _set_trimester(claim: Claim, birth: Birth) -> None:
    stated = [trimester for trimester in TRIMESTERS if claim.wording.current(trimester)]
    stated += TRIMESTERS[-1:] * bool(claim.wording.current("at term") or (birth.delivery and not stated))
    phases = [CHILDBIRTH] * bool(birth.delivery)
    phases += [TRIMESTERS[bisect_right(_TRIMESTER_STARTS, birth.weeks[0])]] if birth.weeks else stated[-1:]
    for proposal in claim.chosen(_PHASED):
        codes = (in_phase(claim.codes, proposal.code, phase) for phase in phases)
        if code := next(filter(None, codes), None):
            claim.replace([proposal], code, Reason("The stage of the pregnancy", "I.C.15.a.3"))


def _add_weeks(claim: Claim, birth: Birth) -> None:
    if birth.weeks and (
        birth.delivery or claim.chosen(Patterns("O Z3A")) or claim.wording.section(birth.weeks[1]) in LISTED
    ):
        weeks, words = birth.weeks
        ending = "01" if weeks < _FEWEST_CODED_WEEKS else "49" if weeks > _MOST_CODED_WEEKS else f"{weeks:02}"
        reason = Reason("The weeks of gestation", "I.C.21.c.11")
        claim.replace(claim.chosen(_WEEKS), f"Z3A.{ending}", reason)
        claim.add(f"Z3A.{ending}", reason, claim.chosen(_CHAPTER), [words])


def _add_outcome(claim: Claim, birth: Birth) -> None:
    if not birth.delivery:
        return
    wording, reason = claim.wording, Reason("The outcome of the delivery", "I.C.15.b.5")
    twins, stillborn = bool(wording.current("twins")), bool(wording.current("stillborn"))
    code = ("Z37.3" if twins else "Z37.1") if stillborn else ("Z37.2" if twins else "Z37.0")
    if not claim.chosen(_OUTCOMES):
        claim.add(code, reason, [], [birth.delivery])
    for outcome in claim.chosen(_OUTCOMES)[:1]:
        claim.drop(_PRENATAL, outcome, Reason("Supervision of a pregnancy ends with its delivery", "I.C.15.b.2"))
    at_term = not birth.weeks or birth.weeks[0] >= _TERM
    is_assisted = any(words.holds for meaning in ("cesarean", "assisted") for words in wording.found(meaning))
    normal = wording.current("normal delivery") or ([] if is_assisted else wording.current("vaginal"))
    if normal and at_term and code == "Z37.0" and not claim.chosen(_CHAPTER):
        claim.add("O80", Reason("A delivery at term with no complication", "I.C.15.n.1"), [], normal[:1])
