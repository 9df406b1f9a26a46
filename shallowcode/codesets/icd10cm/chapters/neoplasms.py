"""Chapter 2: metastases, and encounters for therapy."""

from shallowcode.codesets.icd10cm.cancers import treatment_near
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.metastases import primary_sites, secondary_sites
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import within
from shallowcode.problems.proposals import Proposal

NEOPLASMS = Patterns("C D00-D09 D37-D49")
_SITED_SECONDARIES = Patterns("C77 C78 C79.0-C79.8")
_THERAPIES = {"radiotherapy": "Z51.0", "immunotherapy": "Z51.12", "chemotherapy": "Z51.11"}
# "Here for" is followed by its purpose within this many tokens: "here for day 1 of her third cycle".
_TO_PURPOSE = 7


def keep_treated(claim: Claim) -> None:
    """The selector doubts a "history of" cancer, but one that its own sentence puts under treatment is reported."""
    facts, reason = claim.case.facts, Reason("The cancer is under treatment", "I.C.2.m")
    known = [at for at in claim.known(NEOPLASMS) if facts[at].historical] if not claim.chosen(NEOPLASMS) else []
    for at in known:
        proposals = [p for p in claim.proposals.values() if at in p.facts and p.code in NEOPLASMS]
        if proposals and (words := treatment_near(claim.wording, claim.place(at))):
            claim.add(proposals[0].code, reason, [], words[:1])
            return


def apply(claim: Claim) -> None:
    if not (cancers := claim.chosen(NEOPLASMS)):
        return
    _add_primaries(claim, cancers)
    _add_secondaries(claim, cancers)
    _add_therapies(claim, cancers)


def _add_primaries(claim: Claim, cancers: list[Proposal]) -> None:
    """The words of a metastasis may take in those of the cancer that it comes from."""
    for site, code in primary_sites(claim.wording):
        if not site.assertion.historical and not claim.chosen(Patterns(code[: len("C50")])):
            claim.add(claim.sided(code, site), Reason("The cancer that has spread", "I.C.2.b"), cancers, [site])


def _add_secondaries(claim: Claim, cancers: list[Proposal]) -> None:
    for site, code in secondary_sites(claim.wording):
        if not claim.chosen(Patterns(code, *claim.codes.sides(code).values())):
            claim.add(claim.sided(code, site), Reason("A metastasis", "I.C.2.d"), cancers, [site])
    if secondaries := claim.chosen(_SITED_SECONDARIES):
        claim.drop(Patterns("C79.9 C80.0"), secondaries[0], Reason("The sites are known", "I.C.2.j"))


def _add_therapies(claim: Claim, cancers: list[Proposal]) -> None:
    wording, reason = claim.wording, Reason("The encounter is for this therapy", "I.C.2.e.2")
    for cycle in wording.current("cycle today") if claim.case.kind in ("office", "other") else ():
        for meaning, code in _THERAPIES.items():
            if (therapies := wording.near(cycle, meaning)) and wording.near(cycle, "today"):
                claim.add(code, reason, cancers, therapies[:1])
    for visit in wording.current("visit for"):
        given = {code: wording.after(visit, meaning, _TO_PURPOSE) for meaning, code in _THERAPIES.items()}
        if not any(given.values()):
            given["Z51.11"] = wording.after(visit, "cycle", _TO_PURPOSE)
        for code, therapies in given.items():
            if therapies and not within(wording.found("talk"), visit.end, therapies[0].end + 2):
                claim.add(code, reason, cancers, therapies[:1])
