"""How the codes of two notes stand to each other. Their titles tell it, so this holds for any terminology."""

import re
from collections.abc import Iterator

from shallowcode.problems.proposals import Proposal
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS, PCS, STEM

_ANSWER = re.compile(r"\b(?:left|right|bilateral|mild|moderate|severe|(?:type|stage) (?:\d\w?|i+|iv)\b(?: \(\w+\))?)")
_WITH, _WITHOUT = re.compile(r"\bwith (.*?)(?= without |$)"), re.compile(r"\bwithout (\w+)")


def answers(proposal: Proposal) -> Iterator[tuple[str, str]]:
    """Each question that a code settles, with its answer. Two notes with different answers disagree.

    >>> list(answers(Proposal("E10.22", "icd10cm", "Type 1 diabetes mellitus with kidney disease", [])))
    [('icd10cm ? diabetes mellitus', 'type 1')]
    """
    title = proposal.name.lower().partition(" with")[0]
    title = title.partition(",")[0] if proposal.system in INPATIENT_SYSTEMS else title
    if stated := _ANSWER.findall(title):
        yield f"{proposal.system} {_ANSWER.sub('?', title)}", " ".join(stated)
    if proposal.system == PCS and len(proposal.code) > STEM:  # By which approach, and with which device?
        yield proposal.code[:STEM], proposal.code


def says_more(one: Proposal, other: Proposal) -> bool:
    """Whether one is "with" what the other is "without", which only means that its note is silent."""

    def adds(first: str, second: str) -> bool:
        return not set(_WITHOUT.findall(second)).isdisjoint(" ".join(_WITH.findall(first)).split())

    return adds(one.name, other.name) and not adds(other.name, one.name)
