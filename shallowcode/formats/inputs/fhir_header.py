"""What a FHIR resource says of its note: the patient, the encounter, the date and the kind of document."""

from collections.abc import Callable, Mapping
from typing import Any

from shallowcode.formats.inputs.header import columns_of, iso_date
from shallowcode.notes.kind import LOINC_NAMES

Resource = Mapping[str, Any]
# Gives the resource that a reference names, or an empty one.
Finder = Callable[[str], Resource]

_SOCIAL_SECURITY = ("http://hl7.org/fhir/sid/us-ssn", "urn:oid:2.16.840.1.113883.4.1")
_DATES = ("effectiveDateTime", "date", "created", "issued")


def fhir_columns(resource: Resource, find: Finder) -> dict[str, str]:
    context = _first(resource.get("context"))
    subject = _first(resource.get("subject"))
    visit = _first(context.get("encounter") or resource.get("encounter") or context)
    patient, encounter = find(subject.get("reference", "")), find(visit.get("reference", ""))
    period = context.get("period") or resource.get("period") or resource.get("effectivePeriod") or {}
    times = (period.get("end"), period.get("start"), *map(resource.get, _DATES))
    kind, setting = _first(resource.get("type") or resource.get("code")), _first(encounter.get("class"))
    names = (given.get("display") or LOINC_NAMES.get(given.get("code", "")) for given in _all(kind.get("coding")))
    return columns_of(
        patient=_id_of(subject, patient),
        encounter=_id_of(visit, encounter),
        date=iso_date(next(filter(None, times), "")),
        sex=patient.get("gender") or "",
        birth_date=iso_date(patient.get("birthDate") or ""),
        kind=kind.get("text") or next(filter(None, names), ""),
        setting=_first(setting.get("coding") or setting).get("code", ""),
    )


def relative(reference: str) -> str:
    """`Patient/1` for any address of that resource, with or without a version."""
    return "/".join(reference.partition("/_history")[0].split("/")[-2:])


def _all(value: Any) -> list[Resource]:
    """The value as a list, since the releases of FHIR differ in whether an element repeats."""
    return value if isinstance(value, list) else [value] if value else []


def _first(value: Any) -> Resource:
    return next(iter(_all(value)), {})


def _id_of(reference: Resource, found: Resource) -> str:
    """The id in a reference's address. For a local name such as `#1`, or a search, an identifier stands in."""
    address = reference.get("reference", "")
    if address and not address.startswith("#") and "?" not in address:
        return str(found.get("id") or relative(address).rpartition("/")[2].removeprefix("urn:uuid:"))
    identifiers = [*_all(reference.get("identifier")), *_all(found.get("identifier"))]
    return next((str(given.get("value", "")) for given in identifiers if not _is_social_security(given)), "")


def _is_social_security(identifier: Resource) -> bool:
    codes = {coding.get("code") for coding in _all(_first(identifier.get("type")).get("coding"))}
    return identifier.get("system") in _SOCIAL_SECURITY or "SS" in codes
