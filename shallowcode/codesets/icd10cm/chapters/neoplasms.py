"""Chapter 2: encounters for antineoplastic therapy. `mentions.py` tells a current cancer from a past one."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import within

NEOPLASMS = Patterns("C D00-D09 D37-D49")
_THERAPIES = {"radiotherapy": "Z51.0", "immunotherapy": "Z51.12", "chemotherapy": "Z51.11"}
# "Here for" is followed by its purpose within this many tokens: "here for day 1 of her third cycle".
_TO_PURPOSE = 7


def apply(claim: Claim) -> None:
    if not (cancers := claim.chosen(NEOPLASMS)):
        return
    wording = claim.wording
    for visit in wording.current("visit for"):
        given = {code: wording.after(visit, meaning, _TO_PURPOSE) for meaning, code in _THERAPIES.items()}
        if not any(given.values()):
            given["Z51.11"] = wording.after(visit, "cycle", _TO_PURPOSE)
        for code, therapies in given.items():
            if therapies and not within(wording.found("talk"), visit.end, therapies[0].end + 2):
                claim.add(code, Reason("The encounter is for this therapy", "I.C.2.e.2"), cancers, therapies[:1])
