"""The parts of one operation that are not coded apart, by the ICD-10-PCS Official Guidelines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shallowcode.codesets.wording import wording_of
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.records import Flag
from shallowcode.terminology.concepts import PCS


class _Step(NamedTuple):
    """`pair` matches the step's code, a space, and the code that covers it. `wording` must stand near the step."""

    pair: re.Pattern[str]
    guideline: str
    wording: str | None = None


_OPERATION = r"[01].[^JH].[04F].."
_STEPS = (
    # A look into the part that is treated in the same way, or into the cavity on the way to it.
    _Step(re.compile(r"0(.)J.(.).. 0\1[^J].\2.."), "B3.11a"),
    _Step(re.compile(rf"0WJ.... {_OPERATION}"), "B3.1b"),
    # The closure of the way in, and the anaesthetic.
    _Step(re.compile(rf"0[HJKW]Q.... {_OPERATION}"), "B3.1b", "closure"),
    _Step(re.compile(rf"(?:0BH17EZ|5A19...|3E0[RT]3BZ) {_OPERATION}"), "B3.1b", "anesthesia"),
    # A part of what is then removed whole, unless it is a biopsy (B3.4b).
    _Step(re.compile(r"0(.)B(.)..Z 0\1T\2..."), "B3.1b"),
    # The same procedure named again with less detail: without its device, its part of the colon, or its forceps.
    _Step(re.compile(r"(0....)Z. \1[^Z]."), "B3.1b"),
    _Step(re.compile(r"0DBE(...) 0DB[F-N]\1"), "B3.1b"),
    _Step(re.compile(r"10E0XZZ 10D0..."), "B3.1b"),
)
# The upper and the lower gut are looked into apart, so a colon biopsy covers no gastroscopy.
_APART = re.compile(r"0DJ[06]... 0D.[B-Q]...|0DJD... 0D.[0-9A]...")


def without_steps(case: Case, proposals: Sequence[Proposal], sure: float) -> list[Proposal]:
    """Only a code that scores `sure` covers another, and it is flagged with what it covers."""
    chosen = [proposal for proposal in proposals if proposal.system == PCS and proposal.score >= sure]
    covered = set()
    for step in (proposal for proposal in proposals if proposal.system == PCS):
        for whole in (other for other in chosen if other is not step and id(other) not in covered):
            if guideline := _covering(case, step, whole):
                covered.add(id(step))
                if step.score >= sure:
                    message = f"Includes {step.code}, which is not coded apart"
                    whole.flags.append(
                        Flag(kind="step", message=message, guideline=f"PCS {guideline}", codes=(step.code,))
                    )
                break
    return [proposal for proposal in proposals if id(proposal) not in covered]


def _covering(case: Case, step: Proposal, whole: Proposal) -> str | None:
    pair = f"{step.code} {whole.code}"
    for rule in () if _APART.fullmatch(pair) else _STEPS:
        facts, says = (case.facts[at] for at in step.facts), wording_of(case.document).says
        if rule.pair.fullmatch(pair) and all(says(f, rule.wording) for f in facts if rule.wording):
            return rule.guideline
    return None
