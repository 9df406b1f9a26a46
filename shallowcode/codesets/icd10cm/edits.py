"""Edits: the codes that do not fit the patient's age, sex or pregnancy, by `kb/guidelines/edits.tsv`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import rows_with
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.notes.patient import Patient
from shallowcode.records import Flag

_SEX = re.compile(r"\b(?:fe)?male\b")
_OTHER_SEX = {"male": "female", "female": "male"}
# In years, from the first to before the second. These are the ages of the Medicare Code Editor, so they overlap.
_AGES = {"infant": (0, 1), "child": (0, 18), "adult": (15, 125), "of childbearing age": (9, 65)}
_WHO = {"infant": "infants", "child": "children", "adult": "adults"}
_CONFLICTS: dict[str, Callable[[Patient], bool]] = {
    "male": lambda patient: patient.sex == "female",
    "female": lambda patient: patient.sex == "male",
    "pregnant": lambda patient: patient.pregnant is False,
}


def fit_to_patient(claim: Claim) -> None:
    """Give the patient's own code for the same thing, where there is one: a man's breast, a child's checkup."""
    for proposal in list(claim.proposals.values()):
        _, instead = next(misfits(claim.codes, proposal.code, claim.case.patient), ("", None))
        if instead:
            claim.replace([proposal], instead, Reason("The code for this patient's age or sex", "I.B.2"))


def flag_misfits(claim: Claim) -> None:
    """The note or its columns may be wrong, and anatomy need not follow the recorded sex. So the code stays."""
    for proposal in claim.proposals.values():
        if whom := next((whom for whom, _ in misfits(claim.codes, proposal.code, claim.case.patient)), None):
            proposal.flags.append(misfit_flag(whom))
            proposal.score = min(proposal.score, claim.sure)


def misfit_flag(whom: str, instead: str | None = None) -> Flag:
    message = f"This code is for {_WHO.get(whom, f'patients who are {whom}')}. Is it this patient's?"
    return Flag(kind="edit", message=message, codes=(instead,) if instead else ())


def misfits(codes: Tabular, code: str, patient: Patient) -> Iterator[tuple[str, str | None]]:
    """Whom a code is for that this patient is not, each with the code to give instead."""
    for whom, instead in _meant_for(codes, code):
        if whom in _AGES:
            is_misfit = patient.age is not None and not _AGES[whom][0] <= patient.age < _AGES[whom][1]
        else:
            is_misfit = _CONFLICTS[whom](patient)
        if is_misfit:
            yield whom, instead


@lru_cache(maxsize=20_000)
def _meant_for(codes: Tabular, code: str) -> list[tuple[str, str | None]]:
    """Whom a code is for, each with the code for anyone else."""
    found = [(whom, instead.strip("-") or None) for whom, instead in rows_with("edits", code)]
    title = codes.name(code).lower()
    # A woman's visit can be for "male factor infertility", and a man's for his "female partner".
    if code[0] != "Z" and code[:3] != "Y07" and len(sexes := set(_SEX.findall(title))) == 1:
        (sex,) = sexes
        other = _SEX.sub(_OTHER_SEX[sex], title)
        found.append(
            (sex, next((each for each in codes.billable_in(code[:3]) if codes.name(each).lower() == other), None))
        )
    return found
