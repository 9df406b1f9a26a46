"""Chapter 2: metastases, and encounters for therapy."""

from collections.abc import Iterator

from shallowcode.codesets.icd10cm.cancers import treatment_near
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, phrase_table
from shallowcode.codesets.wording import Mention, within
from shallowcode.problems.proposals import Proposal

NEOPLASMS = Patterns("C D00-D09 D37-D49")
_SITED_SECONDARIES = Patterns("C77 C78 C79.0-C79.8")
_IN_A_LIST = {",", "and", "&", "the", "his", "her", "to", "both", "left", "right", "bilateral", "multiple"}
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
    _add_secondaries(claim, cancers)
    _add_therapies(claim, cancers)


def _add_secondaries(claim: Claim, cancers: list[Proposal]) -> None:
    """Each site of "metastatic to the liver, bone and lung", or of "liver and bone metastases"."""
    wording, table, reason = claim.wording, phrase_table("secondary_sites", 1), Reason("A metastasis", "I.C.2.d")
    for spread in (words for meaning in ("spread to", "metastases") for words in wording.found(meaning) if words.holds):
        for site in _listed_sites(claim, spread):
            (code,) = table.rows[site.meaning]
            if not claim.chosen(Patterns(code, *claim.codes.sides(code).values())):
                claim.add(claim.sided(code, site), reason, cancers, [site])
    if secondaries := claim.chosen(_SITED_SECONDARIES):
        claim.drop(Patterns("C79.9 C80.0"), secondaries[0], Reason("The sites are known", "I.C.2.j"))


def _listed_sites(claim: Claim, spread: Mention) -> Iterator[Mention]:
    """The unbroken list of sites that follows "spread to", or that stands before "metastases"."""
    wording, last = claim.wording, spread
    sites = wording.near(spread, None, phrase_table("secondary_sites", 1).vocabulary)
    after, before = [s for s in sites if s.first >= spread.end], [s for s in sites if s.end <= spread.first]
    for site in after if spread.meaning == "spread to" else reversed(before):
        between = wording.forms(min(last.end, site.end), max(last.first, site.first))
        if not _IN_A_LIST.issuperset(between) or (between and last is spread and spread.meaning != "spread to"):
            return
        yield (last := site)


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
