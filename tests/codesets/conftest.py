import re

import pytest

from shallowcode import Fact, Note
from shallowcode.codesets.icd import IcdGuidelines
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.problems.proposals import case_of
from shallowcode.terminology.icd10cm import read_icd10cm
from shallowcode.terminology.packages import package_data
from shallowcode.text.document import Document

MARK = re.compile(r"\[([^|\]]+)\|([\w.]+)\]")


@pytest.fixture(scope="session")
def icd10cm():
    return read_icd10cm(package_data("icd10cm"))


@pytest.fixture(scope="session")
def code_set(icd10cm):
    return Tabular(icd10cm)


@pytest.fixture(scope="session")
def guidelines(icd10cm):
    return IcdGuidelines(icd10cm)


@pytest.fixture(scope="session")
def marked_case():
    """A case with a fact for each "[words|code]". The document gives the facts their assertions."""

    def case(marked, setting="outpatient", system="icd10cm", **columns):
        text = MARK.sub(r"\1", marked)
        document, facts = Document(text), []
        for match in MARK.finditer(marked):
            start = len(MARK.sub(r"\1", marked[: match.start()]))
            spans, procedure = ((start, start + len(match[1])),), match[2][0].isdigit() and system == "icd10cm"
            status, subject, historical, *_ = document.assertion_of(spans, procedure=procedure)
            sentence = document.sentence_spans[document.sentence_of[document.tokens_in(spans[0])[-1]]]
            of, kind = ("icd10pcs", "procedure") if procedure else (system, "disorder")
            what = {"code": match[2], "system": of, "name": match[1], "type": kind, "score": 0.9}
            where = {"spans": spans, "text": match[1], "sentence": sentence, "section": None}
            facts.append(Fact(**what, **where, status=status, subject=subject, historical=historical))
        return case_of(Note("n", text, meta=columns), document, facts, setting)

    return case
