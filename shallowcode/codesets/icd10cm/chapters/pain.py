"""Chapter 6: category G89, for pain that is chronic, due to a neoplasm, or the reason for the encounter."""

from shallowcode.codesets.icd10cm.chapters.neoplasms import NEOPLASMS
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.wording import Mention

_SITES = Patterns("M25.5 M54.2 M54.4-M54.6 M54.89 M54.9 M79.6 R07 R10.1-R10.3 R10.84 R10.9")
_CHRONIC, _ANY = Patterns("G89.2 G89.4"), Patterns("G89")
_OF_NO_SITE = Patterns("R52 G89.29")
_INJURIES = Patterns("S")
_ASSESSED = ("assessment", "diagnoses")
# "Chronic" stands at most this many tokens before the site: "chronic right-sided low back pain".
_TO_SITE = 3


def apply(claim: Claim) -> None:
    wording = claim.wording
    if not (pains := wording.current("pain")):
        return
    control = [words for visit in wording.current("visit for") for words in wording.after(visit, "pain control", 3)]
    control += wording.current("pain visit")
    if (cancers := claim.chosen(NEOPLASMS)) and (words := _of_a_neoplasm(claim, pains)):
        reason = Reason("Pain that is due to a neoplasm", "I.C.6.b.5")
        claim.replace(claim.chosen(_OF_NO_SITE), "G89.3", reason)
        claim.add("G89.3", reason, cancers, words[:1])
    elif not claim.chosen(_CHRONIC):
        _add_chronic(claim, is_controlled=bool(control))
    if control and not claim.chosen(_ANY) and (injuries := claim.chosen(_INJURIES)) and wording.current("acute pain"):
        claim.add("G89.11", Reason("Acute pain after an injury", "I.C.6.b.1.b"), injuries, control[:1])
    for proposal in claim.chosen(_ANY) if control else ():
        proposal.flags.append(Reason("The encounter is for pain control", "I.C.6.b.1.a").flag("sequence"))


def _of_a_neoplasm(claim: Claim, pains: list[Mention]) -> list[Mention]:
    tumors = claim.wording.found("tumor")
    return claim.wording.current("cancer pain") or [pain for pain in pains if claim.blamed(pain, tumors)]


def _add_chronic(claim: Claim, *, is_controlled: bool) -> None:
    """The site's code does not say that the pain is chronic. Pain that a diagnosis explains is gone by now."""
    wording = claim.wording
    for site in claim.chosen(_SITES):
        for place in claim.places(site):
            words = [word for word in wording.near(place, "chronic") if place.first - _TO_SITE <= word.end <= place.end]
            if words and (is_controlled or wording.section(place) in _ASSESSED):
                whole = place._replace(first=min(place.first, words[0].first))
                claim.add("G89.29", Reason("The pain is chronic", "I.C.6.b.1.b"), [site], [whole])
                return
    if is_controlled and (chronic := wording.current("chronic pain")):
        claim.add("G89.29", Reason("The pain is chronic", "I.C.6.b.1.a"), claim.chosen(), chronic[:1])
