"""The procedures of a note as they stand to each other: parts that go together, and steps that are not coded apart."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.icd10pcs.episodes import Episodes
from shallowcode.codesets.wording import wording_of
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.records import Flag
from shallowcode.resources import kb_rows
from shallowcode.terminology.concepts import PCS, STEM
from shallowcode.terminology.usual_procedures import UsualProcedures


class _Step(NamedTuple):
    """`pair` matches the step's code, a space, and the code that covers it. `wording` must stand near the step."""

    guideline: str
    pair: re.Pattern[str]
    wording: str | None = None


@cache
def _steps() -> list[_Step]:
    return [_Step(guideline, re.compile(pair), *rest) for guideline, pair, *rest in kb_rows("procedures/steps.tsv")]


def settled(case: Case, proposals: Sequence[Proposal], sure: float, codes: UsualProcedures) -> list[Proposal]:
    """Only a code that scores `sure` covers another, and it is flagged with what it covers."""
    procedures = {proposal.code: proposal for proposal in proposals if proposal.system == PCS}
    for part in procedures.values():
        wholes = (code for flag in part.flags if flag.kind == "companion" for code in flag.codes)
        part.score = max((part.score, *(procedures[code].score for code in wholes if code in procedures)))
    chosen = [proposal for proposal in procedures.values() if proposal.score >= sure]
    covered, episodes = set[str](), Episodes(case)
    for step in procedures.values():
        for whole in (other for other in chosen if other is not step and other.code not in covered):
            if (guideline := _covering(case, step, whole, codes)) and not episodes.are_apart(step, whole):
                covered.add(step.code)
                if step.score >= sure:
                    message = f"Includes {step.code}, which is not coded apart"
                    whole.flags.append(
                        Flag(kind="step", message=message, guideline=f"PCS {guideline}", codes=(step.code,))
                    )
                break
    return [proposal for proposal in proposals if proposal.system != PCS or proposal.code not in covered]


def _covering(case: Case, step: Proposal, whole: Proposal, codes: UsualProcedures) -> str | None:
    if len(step.code) < STEM:
        asked = {code[:STEM] for flag in step.flags if flag.kind == "question" for code in flag.codes}
        return "A8" if whole.code[:STEM] in asked else None
    if whole.code == codes.sides(step.code).get("bilateral", "") + step.code[STEM:]:
        return "B4.3"
    if any(flag.kind == "conversion" for flag in step.flags):
        return None
    # What is known of a code says which operation was done, so the way to it is no procedure either.
    alternatives = (flag.codes[0] for flag in whole.flags if len(whole.code) < STEM and flag.kind == "question")
    pair = f"{step.code} {next(alternatives, whole.code)}"
    says = wording_of(case.document).says
    for rule in _steps():
        if rule.pair.fullmatch(pair) and all(says(case.facts[at], rule.wording) for at in step.facts if rule.wording):
            return rule.guideline
    return None
