"""HCPCS Level II as CMS issues it, and CPT as the lists of codes and descriptions that come with its licence."""

import re

from shallowcode.terminology.concepts import PROCEDURE, Concept, Terminology
from shallowcode.terminology.releases.download import Download, Member

_HCPCS_FILE = r".*ANWEB.*\.txt"
_HCPCS_ROW = re.compile(r"(?:[A-Z]\d{4}|   \w\w)\d{5}[3478]")
_CPT_ROW = re.compile(r"(\d{4}[\dFTUM])[\t ]+(\S.*)")
_HCPCS_EXPECTED = "a code, a sequence number and a kind of record in the first 11 columns"
_CPT_EXPECTED = "a code of five characters and its description"
# The record's columns, from CMS's layout. A long description goes on in further records of the kind 4.
_KIND, _LONG, _CROSS_REFERENCES, _ENDED, _WIDTH = 10, slice(11, 91), slice(204, 229), slice(284, 292), 293


def year_in(name: str) -> str:
    found = re.search(r"(?<!\d)20\d\d(?!\d)", name)
    return found[0] if found else "undated"


def is_hcpcs(download: Download) -> bool:
    return bool(download.named(_HCPCS_FILE))


def read_hcpcs(download: Download) -> Terminology:
    """Modifiers are no concepts. A code with a termination date is retired, and its cross-references succeed it."""
    download.takes("HCPCS", ())
    file = download.one(_HCPCS_FILE) or download.members[0]
    names: dict[str, str] = {}
    retired = {}
    for number, line in file.lines():
        if not _HCPCS_ROW.match(line):
            if names and line.strip("\x1a"):  # Disclaimers come first, and a DOS end-of-file mark last.
                raise file.fault(number, _HCPCS_EXPECTED)
        elif line[_KIND] == "3":
            if len(line) < _WIDTH:
                raise file.fault(number, f"a record of at least {_WIDTH} columns")
            names[line[:5]] = line[_LONG].strip()
            if line[_ENDED].strip():
                retired["hcpcs", line[:5]] = tuple(re.findall(r"\w{5}", line[_CROSS_REFERENCES]))
        elif line[_KIND] == "4" and line[:5] in names:
            names[line[:5]] += f" {line[_LONG].strip()}"
    if not names:
        raise file.fault(1, _HCPCS_EXPECTED)
    concepts = (_procedure(code, "hcpcs", name) for code, name in names.items() if ("hcpcs", code) not in retired)
    return Terminology(concepts, {"hcpcs": year_in(file.name)}, retired)


def descriptions_of(name: str) -> tuple[str, ...]:
    """No note spells out a dose or the conditions in brackets, so the name is also found without them."""
    short = re.sub(r"\s*\([^()]*\)|,? (?:per|each|up to) .*|, [\d.]+ ?[a-z]+$", "", name)
    return tuple(dict.fromkeys((name, short or name)))


def _procedure(code: str, system: str, name: str) -> Concept:
    return Concept(code=code, system=system, name=name, type=PROCEDURE, descriptions=descriptions_of(name))


def cpt_lists(download: Download) -> list[Member]:
    """The AMA's files by their names, the longest descriptions first; or a lone file of such lines."""
    found = sorted(download.named(r"(LONG|MED|SHORT)UL?T?\.txt"), key=lambda member: member.name.upper())
    if found or len(download.members) != 1 or "cpt" not in download.members[0].name.lower():
        return found
    return [
        member
        for member in download.members
        if _CPT_ROW.fullmatch(member.head().lstrip("\ufeff").partition("\n")[0].strip())
    ]


def read_cpt(download: Download) -> Terminology:
    download.takes("CPT", ())
    file, concepts = cpt_lists(download)[0], []
    for number, line in file.lines():
        if found := _CPT_ROW.fullmatch(line.strip()):
            concepts.append(_procedure(found[1], "cpt", found[2]))
        elif concepts:  # The copyright notice comes first.
            raise file.fault(number, _CPT_EXPECTED)
    if not concepts:
        raise file.fault(1, _CPT_EXPECTED)
    return Terminology(concepts, {"cpt": year_in(f"{download.path.name} {file.name}")})
