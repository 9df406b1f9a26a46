"""Which code set's rules a model's terminology gets."""

from shallowcode.codesets.icd import IcdCodes, IcdGuidelines
from shallowcode.codesets.icd9.guidelines import Icd9Guidelines
from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.index import Index
from shallowcode.problems.code_set import CodeSet, PlainCodes
from shallowcode.problems.selector import Selection, Selector
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, PCS, Terminology
from shallowcode.terminology.icd10cm import SYSTEM


def code_set_for(terminology: Terminology, *, guidelines: bool) -> CodeSet:
    if guidelines:
        is_icd9 = ICD9 in terminology.releases and SYSTEM not in terminology.releases
        return Icd9Guidelines(terminology) if is_icd9 else IcdGuidelines(terminology)
    is_icd = not terminology.releases.keys().isdisjoint((SYSTEM, PCS, ICD9, ICD9_PROCEDURES))
    return IcdCodes(terminology) if is_icd else PlainCodes()


def selection_for(selector: Selector, index: Index, encoder: Encoder | None = None) -> Selection:
    code_set = code_set_for(index.terminology, guidelines=selector.guidelines)
    return Selection(selector, index, code_set, encoder or Encoder(index))
