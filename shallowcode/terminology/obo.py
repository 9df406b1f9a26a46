"""Ontologies in the OBO flat file format, versions 1.2 and 1.4."""

import re
from collections import defaultdict
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology.concepts import Concept, Terminology

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_BEFORE_COMMENT = re.compile(r"(?:[^!{\\]|\\.)*")
_ESCAPE = re.compile(r"\\(.)")
_SYNONYM_TAGS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")

Stanza = defaultdict[str, list[str]]


def read_obo(path: Path, lines: list[str], *, system: str | None = None) -> Terminology:
    """An obsolete term has no descriptions, so only a model whose training labels still use it finds it."""
    header: Stanza = defaultdict(list)
    stanza = header
    terms: list[tuple[int, Stanza]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("["):
            stanza = defaultdict(list)
            if line.lower().startswith("[term]"):
                terms.append((number, stanza))
        elif ":" in line:
            tag, value = line.split(":", 1)
            stanza[tag.strip().lower()].append(value.strip())

    system = system or (_values(header, "ontology") or [path.stem])[0].removesuffix(".obo").lower()
    concepts, retired = [], {}
    for number, term in terms:
        if not (code := (_values(term, "id") or [""])[0]):
            raise ShallowcodeError(f"{path}, line {number}: a [Term] without an id")
        name = (_values(term, "name") or [code])[0]
        quoted = [_QUOTED.match(value) for tag in _SYNONYM_TAGS for value in term[tag]]
        if not all(quoted):
            raise ShallowcodeError(f'{path}, line {number}: a synonym of {code} is not in straight quotes ("...")')
        synonyms = tuple(dict.fromkeys(_unescape(match[1]) for match in quoted if match))
        names = (name, *synonyms) if term["name"] else synonyms
        obsolete = "true" in map(str.lower, _values(term, "is_obsolete"))
        if obsolete:
            retired[system, code] = tuple(_values(term, "replaced_by") or _values(term, "consider"))
        concepts.append(
            Concept(
                code=code,
                system=system,
                name=name,
                parents=(*_values(term, "is_a"), *_values(term, "replaced_by")),
                synonyms=synonyms,
                descriptions=() if obsolete else names,
                aliases=tuple(_values(term, "alt_id")),
            )
        )
    own_ids = {concept.code for concept in concepts}
    retired |= {(system, old): (concept.code,) for concept in concepts for old in concept.aliases if old not in own_ids}
    version = (_values(header, "data-version") or ["unknown"])[0]
    date = re.search(r"\d{4}-\d\d-\d\d", version)
    return Terminology(concepts, {system: date[0] if date else version}, retired)


def _values(stanza: Stanza, tag: str) -> list[str]:
    """A tag's values without their trailing `{modifiers}` and `! comments`."""
    return [_unescape(match[0]).strip() for value in stanza[tag] if (match := _BEFORE_COMMENT.match(value))]


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "nWt" else match[1], value)
