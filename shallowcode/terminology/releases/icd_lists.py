"""The code sets of CDC and CMS releases: the tabular list, order and code files, and ICD-10-PCS's tables."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from xml.etree.ElementTree import Element, SubElement

from shallowcode.terminology.concepts import Concept
from shallowcode.terminology.icd10cm import concepts_below, dotted
from shallowcode.terminology.releases.download import Member

_ORDER_ROW = re.compile(r"\d{5} ([A-Z0-9]{3,7}) +([01]) .{60} (\S.*)")
_CODE_ROW = re.compile(r"([A-Z0-9]{3,7})\s+(\S.*)")
_ENCOUNTER = re.compile(r", (?:(?:initial|subsequent) encounter.*|sequela)$")
_ADDENDUM = re.compile(r"(Add|Delete):\s+(?:([01]) )?([A-Z0-9]{3,7}) ")

# By undotted code: the title, and whether it is billable.
Listed = dict[str, tuple[str, bool]]


def order_file(file: Member) -> Listed:
    found = {}
    for number, line in file.lines():
        if not (row := _ORDER_ROW.fullmatch(line.rstrip())):
            raise file.fault(number, "a code in columns 7-13, 0 or 1 in column 15, and a title from column 78")
        found[row[1]] = row[3], row[2] == "1"
    return found


def codes_file(file: Member) -> Listed:
    found = {}
    for number, line in file.lines():
        if not (row := _CODE_ROW.fullmatch(line.strip())) or _ORDER_ROW.match(line):
            raise file.fault(number, "a code without its dot, a space and a title")
        found[row[1]] = row[2], True
    return found


def deleted_in(file: Member) -> dict[str, list[str]]:
    """The codes that an addendum deletes, each with the billable ones that it adds below it."""
    rows = [row.groups() for _, line in file.lines() if (row := _ADDENDUM.match(line))]
    added = [code for action, billable, code in rows if action == "Add" and billable != "0"]
    return {
        code: [new for new in added if new.startswith(code) and new != code]
        for action, _, code in rows
        if action == "Delete"
    }


def _with_stems(listed: Listed) -> Listed:
    """A code file lacks the codes that a 7th character extends, whose titles are the ones that notes use."""
    found: Listed = {}
    for code, (title, billable) in listed.items():
        if len(code) == 7 and _ENCOUNTER.search(title):
            found.setdefault(code[:6].rstrip("X"), (_ENCOUNTER.sub("", title), False))
        found[code] = title, billable
    return found


def diagnoses_in(listed: Listed) -> Iterator[Concept]:
    """The list is set out as a tabular list, so that categories hand down their names as they do there."""
    listed, top = _with_stems(listed), Element("section")
    elements: dict[str, Element] = {}

    def parent_of(code: str) -> Element:
        return next((elements[code[:size]] for size in range(len(code) - 1, 2, -1) if code[:size] in elements), top)

    for code, (title, _) in listed.items():
        parent = parent_of(code)
        if len(code) == 7 and parent is not top:
            definition = parent.find("sevenChrDef")
            definition = SubElement(parent, "sevenChrDef") if definition is None else definition
            stem = f"{parent.findtext('desc')}, "
            meaning = title.removeprefix(stem) if title.startswith(stem) else title.rpartition(", ")[2]
            SubElement(definition, "extension", char=code[-1]).text = meaning
        else:
            elements[code] = SubElement(parent, "diag")
            SubElement(elements[code], "name").text = dotted(code)
            SubElement(elements[code], "desc").text = title
    for concept in concepts_below(top, None, listed.keys()):
        title, billable = listed[concept.code.replace(".", "")]
        yield replace(concept, name=title, billable=billable)


def table_titles(root: Element) -> Mapping[str, str]:
    """Valid codes combine the axes of one row. The tables have no titles, so these are put together from the labels."""
    titles = {}
    for table in root.iter("pcsTable"):
        for row in table.iter("pcsRow"):
            axes = [
                [(label.get("code", ""), label.text or "") for label in axis.iter("label")]
                for axis in (*table.findall("axis"), *row.findall("axis"))
            ]
            for labels in product(*axes) if len(axes) == 7 else ():
                section, _, operation, part, approach, *rest = (text for _, text in labels)
                approach += " Approach" * (section == "Medical and Surgical" and not approach.startswith("Via"))
                details = (text for text in (approach, *rest) if text not in ("No Device", "No Qualifier", "None"))
                titles["".join(code for code, _ in labels)] = ", ".join((f"{operation} of {part}", *details))
    return titles
