"""FHIR's basic types."""

from typing import Any

Resource = dict[str, Any]


def string(text: str) -> str:
    """FHIR allows neither control characters nor empty strings."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split()) or "-"


def term(system: str, code: str) -> Resource:
    """A concept of one of HL7's own code systems."""
    return {"coding": [{"system": f"http://terminology.hl7.org/CodeSystem/{system}", "code": code}]}


def filled(**elements: object) -> Resource:
    """FHIR allows no null and no empty list."""
    return {name: value for name, value in elements.items() if value}
