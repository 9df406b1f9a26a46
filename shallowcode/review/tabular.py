"""The instructional notes of the ICD-10-CM tabular list, of which a model keeps only the codes that they cite."""

from functools import cache
from xml.etree import ElementTree

from shallowcode.terminology.icd10cm import SYSTEM, TABULAR
from shallowcode.terminology.packages import package_data

TITLES = {
    "includes": "Includes",
    "inclusionTerm": "Includes",
    "excludes1": "Excludes1: not coded here",
    "excludes2": "Excludes2: not included here",
    "codeFirst": "Code first",
    "useAdditionalCode": "Use additional code",
    "codeAlso": "Code also",
    "notes": "Note",
}


@cache
def tabular_notes() -> dict[str, list[tuple[str, str]]]:
    """By chapter, block and code: each note's kind and text."""
    notes: dict[str, list[tuple[str, str]]] = {}
    for element in ElementTree.parse(package_data(SYSTEM) / TABULAR).iter():
        if element.tag in ("chapter", "section", "diag"):
            element_notes = notes.setdefault(element.get("id") or (element.findtext("name") or "").strip(), [])
            element_notes += [
                (TITLES[part.tag], note.text or "") for part in element if part.tag in TITLES for note in part
            ]
    return notes
