"""What a message or document says of its note, as the columns that a table would have."""

import re

from shallowcode.notes.setting import setting_named

_TIMESTAMP = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_SEXES = {"m": "male", "f": "female", "male": "male", "female": "female"}


def iso_date(timestamp: str) -> str:
    """The day of a timestamp of HL7 v2, CDA or FHIR, in its own time zone."""
    return "-".join(match.groups()) if (match := _TIMESTAMP.match(timestamp)) else ""


def columns_of(
    *, patient: str, encounter: str, date: str, sex: str, birth_date: str, kind: str, setting: str
) -> dict[str, str]:
    """The columns that have a value. Names, addresses, social security numbers and titles are never carried."""
    columns = {
        "patient_id": patient,
        "encounter_id": encounter,
        "date": date,
        "sex": _SEXES.get(sex.lower()),
        "birth_date": birth_date,
        "document_type": kind,
        "setting": setting_named(setting),
    }
    return {name: value for name, value in columns.items() if value}
