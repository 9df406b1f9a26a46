"""The hard guidelines, in the order in which they change a note's scored codes."""

from shallowcode.codesets.icd10cm import combining
from shallowcode.codesets.icd10cm.chapters import (
    aftercare,
    drugs,
    endocrine,
    infections,
    injuries,
    mental,
    neoplasms,
    newborns,
    obstetrics,
    pain,
    strokes,
    ulcers,
)
from shallowcode.codesets.icd10cm.chapters.births import Birth
from shallowcode.codesets.icd10cm.claim import Claim
from shallowcode.codesets.icd10cm.typed import add_typed_codes


def apply_rules(claim: Claim) -> None:
    # These decide what each condition is, before conditions are combined.
    add_typed_codes(claim)
    combining.join_sides(claim)
    combining.add_companions(claim)
    birth = Birth(claim)
    newborns.apply(claim, birth)
    for chapter in (infections, endocrine, mental, strokes, ulcers, injuries):
        chapter.apply(claim)
    combining.combine(claim)
    # A symptom is blamed on a drug before a diagnosis covers it.
    drugs.apply(claim)
    combining.drop_covered(claim)
    # These add to the codes that are left.
    for chapter in (neoplasms, pain, aftercare):
        chapter.apply(claim)
    obstetrics.apply(claim, birth)
