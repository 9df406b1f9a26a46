"""Chapter 1: HIV, sepsis, and the organisms that cause diseases of other chapters."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, phrase_table
from shallowcode.codesets.wording import Mention, within
from shallowcode.problems.proposals import Proposal

_SEPSIS = Patterns("A02.1 A32.7 A40 A41 B37.7 O85 P36 T81.44")
_SEVERE = Patterns("R65.2 T81.12")
_SEVERE_SEPSIS = Patterns("R65.2")
_SHOCK = Patterns("R57.8 R57.9")
_ORGAN_FAILURES = Patterns("N17 J80 J96.0 J96.2 J96.9 G93.40 G93.41 G93.49 K72.0 D65")
_VAGUE_SEPSIS = Patterns("A41.9 A41.50")
_VAGUE_PNEUMONIA = Patterns("J18.9 J15.9")
_LOCAL = Patterns(
    "G06 H66.0 H70 I30.1 I33.0 J01 J36 J85 J86 K61 K65 K75.0 K81.0 K83.0 L00-L08 M46.2 M72.6 M86 N10-N12 N13.6 N15.1",
    "N30.0 N30.8 N30.9 N34 N39.0 N41 N45 N61 N70-N73 O23 O85 O86 R78.81 T80.21 T81.4 T82.6 T82.7 T83.5 T83.6",
    "T84.5-T84.7 T85.7 T87.4",
)
_INFECTIONS = Patterns(*_LOCAL.patterns, *_SEPSIS.patterns, "J13-J18")
_HIV_STATUS = Patterns("Z21 R75")
_AGENTS = Patterns("B95 B96")
_SITELESS = Patterns("A49")
_VAGUE_AGENTS = ("B95.5", "B95.8", "B96.89")
_AGENT, _AS_SEPSIS, _AS_PNEUMONIA = range(3)


def apply(claim: Claim) -> None:
    illness = [words for words in claim.wording.found("aids") if words.holds]
    if (status := claim.chosen(_HIV_STATUS)) and illness:
        reason = Reason("Once HIV has made the patient ill, it is always coded as a disease", "I.C.1.a.2.g")
        claim.replace(status, "B20", reason, illness[:1])
    if (severe := claim.chosen(_SEVERE_SEPSIS)) and not claim.chosen(_SEPSIS):
        claim.add("A41.9", Reason("Severe sepsis also takes the code of its infection", "I.C.1.d.1.b"), severe)
    if infections := claim.chosen(_INFECTIONS):
        _name_organisms(claim, infections)
    else:
        _read_as_pneumonia(claim)
    if (sepsis := claim.chosen(_SEPSIS)) and not claim.chosen(_SEVERE):
        _add_severity(claim, sepsis)


def _read_as_pneumonia(claim: Claim) -> None:
    """ "Klebsiella pneumonia" is the germ's name misspelt only where the note has another infection."""
    table = phrase_table("organisms", 3)
    for agent in claim.chosen(_AGENTS):
        if any(claim.case.facts[at].text.lower().endswith("pneumonia") for at in agent.facts):
            for codes in (codes for codes in table.rows.values() if codes[_AGENT] == agent.code):
                claim.replace([agent], codes[_AS_PNEUMONIA], Reason("The note names the organism", "I.C.1.b"))
                break


def _add_severity(claim: Claim, sepsis: list[Proposal]) -> None:
    """Sepsis is severe only if the note ties an acute organ dysfunction to it."""
    places = sorted((place for proposal in sepsis for place in claim.places(proposal)), key=lambda place: place.first)
    withs = {link.end for place in places for link in claim.wording.after(place, "with", 1)}

    def is_called_septic(place: Mention) -> bool:
        return any(
            words.first < place.end and words.distance(place) <= 1 for words in claim.wording.near(place, "septic")
        )

    def follows_from_sepsis(place: Mention) -> bool:
        links = claim.wording.before(place, "causing", 0) or claim.wording.before(place, "with associated", 0)
        return any(within(places, claim.wording.around(place)[0], link.first) for link in links)

    def is_septic(failure: Proposal) -> bool:
        return any(
            claim.blamed(place, places)
            or is_called_septic(place)
            or follows_from_sepsis(place)
            or not withs.isdisjoint(range(place.first - 2, place.first + 1))
            for place in claim.places(failure)
        )

    if shock := list(filter(is_septic, claim.chosen(_SHOCK))):
        claim.replace(shock, "R65.21", Reason("Shock that is due to sepsis", "I.C.1.d.2"))
    elif failures := list(filter(is_septic, claim.chosen(_ORGAN_FAILURES))):
        claim.add("R65.20", Reason("Sepsis with an acute organ dysfunction", "I.C.1.d.1.a.iii"), failures)


def _name_organisms(claim: Claim, infections: list[Proposal]) -> None:
    rows = phrase_table("organisms", 3).rows
    septic = [proposal for proposal in infections if proposal.code in _SEPSIS]
    named = {proposal.code for proposal in septic}
    for infection in (*septic, *(proposal for proposal in infections if proposal.code not in named)):
        for organism in _organisms(claim, infection, alone=len(infections) == 1):
            codes, reason = rows[organism.meaning], Reason("The note names the organism", "I.C.1.b")
            if infection.code in _VAGUE_SEPSIS and codes[_AS_SEPSIS] != "-":
                claim.replace([infection], codes[_AS_SEPSIS], reason, [organism])
                named.add(codes[_AS_SEPSIS])
            elif infection.code in _VAGUE_PNEUMONIA and codes[_AS_PNEUMONIA] != "-":
                claim.replace([infection], codes[_AS_PNEUMONIA], reason, [organism])
            elif infection.code in _LOCAL and codes[_AGENT] != "-" and codes[_AS_SEPSIS] not in named:
                claim.add(codes[_AGENT], reason, [infection], [organism])
                claim.replace(claim.chosen(_SITELESS), codes[_AGENT], reason)


def _organisms(claim: Claim, infection: Proposal, *, alone: bool) -> list[Mention]:
    """Those of the infection's own sentence or, failing that, those that the note blames for it elsewhere."""
    wording, vocabulary = claim.wording, phrase_table("organisms", 3).vocabulary
    found = [organism for place in claim.places(infection) for organism in wording.near(place, None, vocabulary)]
    for meaning in ("blood culture",) if infection.code in _SEPSIS else ("culture",) * alone:
        found = found or [each for grew in wording.current(meaning) for each in wording.near(grew, None, vocabulary)]
    found = [each for each in found if each.assertion.is_current and not wording.near(each, "not the cause")]
    # "Staph" within "methicillin-resistant Staph aureus" is no second organism, nor is it later on.
    vague = [each for each in found if phrase_table("organisms", 3).rows[each.meaning][_AGENT] in _VAGUE_AGENTS]
    return list({each.meaning: each for each in [each for each in found if each not in vague] or vague[:1]}.values())
