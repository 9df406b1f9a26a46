"""A FHIR CodeSystem or ValueSet in JSON, or a Bundle of them. Read leniently: published ones seldom validate."""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.text import decode
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS, PROCEDURE, Concept, Terminology
from shallowcode.terminology.releases import snomed
from shallowcode.terminology.releases.download import Download, Member

log = logging.getLogger(__name__)

ADDRESSES = {
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
    "icd10pcs": "http://www.cms.gov/Medicare/Coding/ICD10",
    "icd9cm": "http://hl7.org/fhir/sid/icd-9-cm",
    "hpo": "http://human-phenotype-ontology.org",
    snomed.SYSTEM: "http://snomed.info/sct",
    "cpt": "http://www.ama-assn.org/go/cpt",
    "hcpcs": "http://www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets",
    "umls": "http://www.nlm.nih.gov/research/umls",
}
# Someone chose a value set's codes, so only those that are no fact about a patient are left out.
_CLINICAL_TAGS = {*snomed.USUAL_TAGS, "finding", "situation", "event"}
_VALUES = ("valueCode", "valueString", "valueBoolean")

Json = Mapping[str, Any]


class _Listed(NamedTuple):
    """`parent` is the code that it is nested in."""

    address: str
    concept: Json
    parent: str | None = None


def is_fhir(download: Download) -> bool:
    return bool(download.named(r".*\.json")) or any(
        "hl7.org/fhir" in member.head() for member in download.named(r".*\.xml")
    )


def read_fhir(download: Download) -> Terminology:
    download.takes("FHIR", ("types", "language"))
    concepts: list[Concept] = []
    releases: dict[str, str] = {}
    retired: dict[tuple[str, str], tuple[str, ...]] = {}
    for file in download.named(r".*\.json"):
        with parsing(file.label, "a FHIR CodeSystem or ValueSet"):
            for resource in _resources(_json(file)):
                part = _read(resource, list(_listed(resource, file)), download)
                concepts += part.concepts
                releases, retired = part.releases | releases, {**retired, **part.retired}
    if not releases:
        raise ShallowcodeError(
            f"{download.path}: expected a FHIR CodeSystem or ValueSet in JSON that lists codes with their names"
        )
    return Terminology(concepts, releases, retired)


def _json(file: Member) -> Any:
    with file.opened() as stream:
        text = decode(stream.read(), file.label)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise file.fault(error.lineno, "valid JSON") from None


def _resources(value: Any) -> Iterator[Json]:
    kind = value.get("resourceType") if isinstance(value, dict) else None
    if kind == "Bundle":
        yield from (resource for entry in value.get("entry", ()) for resource in _resources(entry.get("resource")))
    elif kind in ("CodeSystem", "ValueSet"):
        yield value


def _nested(items: Sequence[Json], key: str, address: str, parent: str | None = None) -> Iterator[_Listed]:
    for item in items:
        if "code" in item:
            yield _Listed(item.get("system", address), item, parent)
        yield from _nested(item.get(key, ()), key, address, item.get("code", parent))


def _listed(resource: Json, file: Member) -> Iterator[_Listed]:
    if resource["resourceType"] == "CodeSystem":
        return _nested(resource.get("concept", ()), "concept", resource.get("url") or resource.get("name") or "fhir")
    if contains := (expansion := resource.get("expansion", {})).get("contains"):
        found = list(_nested(contains, "contains", "fhir"))
        if expansion.get("total", 0) > len(found):
            raise ShallowcodeError(
                f"{file.label}: its expansion is one page, with {len(found)} of {expansion['total']} codes"
            )
        return iter(found)
    include, exclude = (resource.get("compose", {}).get(key, ()) for key in ("include", "exclude"))
    if not all("concept" in part for part in (*include, *exclude)):
        raise ShallowcodeError(f"{file.label}: defines its codes by a rule; save its $expand from a terminology server")
    unwanted = {(part["system"], item["code"]) for part in exclude for item in part["concept"]}
    return (
        _Listed(part["system"], item)
        for part in include
        for item in part["concept"]
        if (part["system"], item["code"]) not in unwanted
    )


def _system(address: str) -> str:
    known = (name for name, uri in ADDRESSES.items() if uri.partition("//")[2] == address.partition("//")[2])
    return next(known, None) or re.split(r"[/:]", address.rstrip("/"))[-1].lower()


def _properties(concept: Json, *names: str) -> list[Any]:
    given = (given_property for given_property in concept.get("property", ()) if given_property.get("code") in names)
    return [
        next(
            (given_property[key] for key in _VALUES if key in given_property),
            given_property.get("valueCoding", {}).get("code"),
        )
        for given_property in given
    ]


def _read(resource: Json, listed: Sequence[_Listed], download: Download) -> Terminology:
    language = download.option("language", "en").lower()[:2]
    own_language = str(resource.get("language", "en")).lower()[:2]
    tags = {name.lower() for name in download.options.get("types", ())}
    inverse: dict[str, list[str]] = {}
    for _, item, _ in listed:
        for child in _properties(item, "child"):
            inverse.setdefault(child, []).append(item["code"])
    concepts, retired, foreign, nameless, unwanted = [], {}, 0, 0, 0
    for address, item, parent in listed:
        system, code = _system(address), str(item["code"])
        if item.get("inactive") or True in _properties(item, "inactive") or "retired" in _properties(item, "status"):
            retired[system, code] = tuple(_properties(item, "replacedBy", "replaced-by", "replacedby"))
            continue
        named = [(own_language, item.get("display"))]
        named += [
            (designation.get("language", own_language).lower()[:2], designation.get("value"))
            for designation in item.get("designation", ())
        ]
        named = [(tongue, " ".join((text or "").split())) for tongue, text in named]
        names = [text for tongue, text in named if text and tongue == language]
        foreign += not names and any(text for _, text in named)
        if not (names := names or [text for _, text in named if text]):
            nameless += 1
            continue
        kind = PROCEDURE if system in (*INPATIENT_SYSTEMS, "cpt", "hcpcs") else "disorder"
        if system == snomed.SYSTEM:
            tag = next(filter(None, (snomed.untagged(text)[1] for text in names)), "")
            if tag and not {"all", tag} & (tags or _CLINICAL_TAGS):
                unwanted += 1
                continue
            kind, names = snomed.type_of(tag), [text.removesuffix(f" ({tag})") for text in names]
        name, *synonyms = dict.fromkeys(names)
        parents = dict.fromkeys(
            filter(None, (parent, *_properties(item, "parent", "subsumedBy"), *inverse.get(code, ())))
        )
        is_heading = item.get("abstract") or True in _properties(item, "notSelectable")
        concepts.append(
            Concept(
                code=code,
                system=system,
                name=name,
                type=kind,
                parents=tuple(parents),
                synonyms=tuple(synonyms),
                descriptions=() if is_heading else snomed.descriptions_of(names),
            )
        )
    if unwanted:
        log.info("%s: left out %d concepts by their semantic tags; #types=all keeps them", download.path, unwanted)
    if foreign:
        log.warning(
            "%s: %d concepts have no name in the language %s, and keep those that they have",
            download.path,
            foreign,
            language,
        )
    if nameless:
        log.warning("%s: left out %d codes that have no name", download.path, nameless)
    return Terminology(
        concepts, {concept.system: str(resource.get("version", "undated")) for concept in concepts}, retired
    )
