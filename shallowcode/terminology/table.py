"""A plain table of code, name and parent. Further rows with the same code add names and parents."""

import re
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import without_suffix
from shallowcode.files.tables.named import read_table
from shallowcode.terminology.concepts import PROCEDURE, Concept, Terminology
from shallowcode.terminology.releases.billing import descriptions_of

# A column of this name says which system the table holds.
_BILLING = {"cptcode": "cpt", "cpt": "cpt", "hcpcscode": "hcpcs", "hcpcs": "hcpcs", "hcpc": "hcpcs", "cpthcpcs": "cpt"}
_MODIFIER = 2  # Its characters. It qualifies a code, and is no concept.
_LONG_NAMES = ("longdescription", "longdescriptor", "long", "descriptor", "cliniciandescriptor", "shortdescription")
_OTHER_NAMES = ("consumerfriendlydescriptor", "consumer")
COLUMNS = {
    "code": ("code", "id", "conceptid", "conceptcode", *_BILLING),
    "name": ("name", "term", "description", "title", "label", "conceptname", "phrase", *_LONG_NAMES),
    "parent": ("parent", "parents", "parentcode", "parentid"),
    "synonyms": ("synonym", "synonyms", *_OTHER_NAMES),
    **{name: (name,) for name in _BILLING},
    "type": ("type",),
}
REQUIRED = ("code", "name")


def read_concept_table(path: Path, named: str | None = None) -> Terminology:
    """The system is the one `named`, or the one that the code's column is called by, or else the file's name."""
    concepts = []
    for number, row in read_table(path, COLUMNS, required=REQUIRED):
        billing = next((column for column in _BILLING if row[column].strip()), "")
        system = named or _BILLING.get(billing) or without_suffix(path).name.lower()
        is_billing = bool(named or billing) and system in _BILLING.values()
        code, name = row[billing or "code"].strip(), " ".join(row["name"].split())
        if is_billing and len(code) == _MODIFIER:
            continue
        code = code.zfill(5) if is_billing and code.isdecimal() else code  # Spreadsheets drop the zeros of 00100.
        if not code or not name:
            raise ShallowcodeError(f"{path}, line {number}: a row without a {'name' if code else 'code'}")
        synonyms = several(row["synonyms"])
        concepts.append(
            Concept(
                code=code,
                system=system,
                name=name,
                type=row["type"].strip().lower() or (PROCEDURE if is_billing else "disorder"),
                parents=several(row["parent"]),
                synonyms=synonyms,
                descriptions=(*(descriptions_of(name) if is_billing else [name]), *synonyms),
            )
        )
    return Terminology(concepts, {concept.system: "unknown" for concept in concepts})


def several(cell: str) -> tuple[str, ...]:
    return tuple(value.strip() for value in re.split(r"[|;]", cell) if value.strip())
