"""The chapters' tables in `kb/guidelines/` against the release. Each test lists what is wrong."""

import pytest

from shallowcode.codesets.icd10cm.stated import OF_A_DELIVERY, OF_A_VISIT, OF_ANY_PATIENT
from shallowcode.resources import kb_rows

# By table, the columns that hold patterns and those that hold one billable code. `-` is neither.
COLUMNS = {
    "aftercare": ([2], [0, 1]),
    "companions": ([0], [2]),
    "drugs": ([2], [1]),
    "edits": ([0], [2]),
    "in_newborns": ([0], [1]),
    "in_pregnancy": ([0, 3], [1]),
    "joints": ([0, 1], [2]),
    "senses": ([], [1]),
    "organisms": ([], [0, 1, 2]),
    "osteoporotic_fractures": ([0], []),
    "partners": ([0, 1], []),
    "primary_sites": ([], [0]),
    "secondary_sites": ([], [0]),
    "sequence": ([0, 1], []),
    "stated": ([2, 3], [0]),
    "statuses": ([1, 2], [0]),
    "stroke_sequelae": ([0], []),
    "superficial": ([0, 1], []),
    "unconfirmed": ([0], [1]),
}


def cells(table, columns):
    return [row[column] for row in kb_rows(f"guidelines/{table}.tsv") for column in columns if row[column] != "-"]


@pytest.fixture(scope="module")
def prefixes(icd10cm):
    return {code[:size] for _, code in icd10cm.position for size in range(1, len(code) + 1)}


def unbillable(code_set, codes):
    return [code for code in codes if not (code_set.has(code) and code_set.is_billable(code))]


@pytest.mark.parametrize("table", COLUMNS)
def test_patterns_exist_and_codes_are_billable(table, code_set, prefixes):
    patterns, codes = (cells(table, columns) for columns in COLUMNS[table])
    ranges = [pattern.split("-") for cell in patterns for pattern in cell.split()]
    assert [ends for ends in ranges if not prefixes.issuperset(ends) or ends != sorted(ends)] == []
    assert unbillable(code_set, codes) == []


def test_each_drug_has_a_code_for_a_poisoning_and_an_adverse_effect(code_set):
    codes = (f"{stem}{intent}".ljust(7, "X") + "A" for stem in cells("drugs", [0]) for intent in "125")
    assert unbillable(code_set, codes) == []


def test_each_external_cause_takes_a_seventh_character(code_set):
    assert unbillable(code_set, (f"{cause}A" for cause in cells("external_causes", [0]))) == []


def test_stated_codes_count_in_known_places():
    assert set(cells("stated", [1])) == {*OF_ANY_PATIENT, *OF_A_VISIT, *OF_A_DELIVERY}


def test_each_complication_of_a_device_takes_a_seventh_character(code_set):
    assert unbillable(code_set, (f"{stem}A" for stem in cells("devices", range(6)))) == []
