"""The hard guidelines, in the order in which they change a note's scored codes."""

from shallowcode.codesets.icd10cm import combining, details, edits, stages
from shallowcode.codesets.icd10cm.chapters import (
    aftercare,
    checkups,
    devices,
    drugs,
    endocrine,
    infections,
    injuries,
    mental,
    neoplasms,
    newborns,
    obstetrics,
    pain,
    statuses,
    strokes,
    ulcers,
)
from shallowcode.codesets.icd10cm.chapters.births import Birth
from shallowcode.codesets.icd10cm.claim import Claim
from shallowcode.codesets.icd10cm.parts import split_barred
from shallowcode.codesets.icd10cm.review import flag_first
from shallowcode.codesets.icd10cm.stated import OF_A_VISIT, OF_ANY_PATIENT, add_stated
from shallowcode.codesets.icd10cm.typed import add_typed_codes


def apply_rules(claim: Claim) -> None:
    # These decide what each condition is, before conditions are combined.
    edits.fit_to_patient(claim)
    stages.apply(claim)
    add_typed_codes(claim)
    neoplasms.keep_treated(claim)
    combining.add_partners(claim)
    combining.join_sides(claim)
    details.apply(claim)
    add_stated(claim, OF_A_VISIT)
    combining.add_companions(claim)
    birth = Birth(claim)
    newborns.apply(claim, birth)
    for chapter in (infections, endocrine, mental, strokes, ulcers, injuries, devices):
        chapter.apply(claim)
    combining.combine(claim)
    if split_barred(claim):
        combining.combine(claim)
    endocrine.name_neuropathy(claim)
    mental.grade_dementia(claim)
    # A symptom is blamed on a drug before a diagnosis covers it.
    drugs.apply(claim)
    combining.drop_covered(claim)
    # These add to the codes that are left.
    for chapter in (neoplasms, pain, aftercare, statuses, checkups):
        chapter.apply(claim)
    drugs.add_long_term_use(claim)
    add_stated(claim, OF_ANY_PATIENT)
    obstetrics.apply(claim, birth)
    edits.flag_misfits(claim)
    flag_first(claim)
