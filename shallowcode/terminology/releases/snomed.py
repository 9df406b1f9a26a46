"""What SNOMED CT's names and hierarchy mean, in whichever format they come."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

SYSTEM = "snomedct"
DISORDERS, PROCEDURES = "64572001", "71388002"
USUAL_TAGS = ("disorder", "procedure", "regime/therapy")

_TAGS = frozenset(
    """disorder|procedure|regime/therapy|finding|situation|event|observable entity|body structure|cell|cell structure
    |morphologic abnormality|organism|substance|specimen|product|medicinal product|medicinal product form|clinical drug
    |physical object|physical force|qualifier value|attribute|link assertion|record artifact|assessment scale
    |staging scale|tumor staging|environment|environment / location|geographic location|person|occupation|ethnic group
    |racial group|religion/philosophy|life style|social concept|navigational concept|special concept|namespace concept
    |core metadata concept|foundation metadata concept|linkage concept|OWL metadata concept|metadata|disposition|role
    |dose form|basic dose form|administration method|intended site|release characteristic|state of matter
    |transformation|unit of presentation|product name|supplier|SNOMED RT+CTV3""".replace("\n    ", "").split("|")
)
_BRACKETS = re.compile(r"(.+) \(([^()]+)\)")
_SHORT_FORM = re.compile(r"([A-Z][A-Za-z0-9]*[A-Z][A-Za-z0-9]*) - (.+)")


def untagged(name: str, *, full: bool = False) -> tuple[str, str]:
    """A name as its words, and its semantic tag if that is one of the International Edition's.

    Other brackets, as in "Fracture of skull (closed)", stay unless the name is known to be `full`y specified.
    """
    if name.endswith(")") and (found := _BRACKETS.fullmatch(name)) and (full or found[2] in _TAGS):
        return found[1], found[2] if found[2] in _TAGS else ""
    return name, ""


def type_of(tag: str) -> str:
    return "procedure" if tag == "regime/therapy" else tag or "disorder"


def descriptions_of(terms: Iterable[str]) -> tuple[str, ...]:
    """ "AF - Atrial fibrillation" is two ways of saying it, and no note has both."""
    parts = (found.groups()[::-1] if (found := _SHORT_FORM.fullmatch(term)) else (term,) for term in terms)
    return tuple(dict.fromkeys(part for group in parts for part in group))


def below(roots: Iterable[str], parents: Mapping[str, Sequence[str]]) -> set[str]:
    """The roots and all their descendants."""
    children = defaultdict(list)
    for child, its_parents in parents.items():
        for parent in its_parents:
            children[parent].append(child)
    found, waiting = set(roots), list(roots)
    while waiting:
        fresh = [child for child in children[waiting.pop()] if child not in found]
        found.update(fresh)
        waiting += fresh
    return found
