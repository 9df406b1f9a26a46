"""A note's setting, as record systems spell it."""

from dataclasses import replace

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.grid import folded
from shallowcode.notes.columns import role_of, value_for
from shallowcode.records import Note

# With HL7 v2's patient classes, and the act codes of FHIR and CDA. Emergencies and observation are outpatient care.
_SPELLINGS = {
    "inpatient": "inpatient inpatients inpt inp ip i in imp acute nonac hospitalinpatient inpatienthospital admitted "
    "inpatientvisit inpatientencounter inpatientadmission inpatientrehab inpatientpsych surgeryadmit newborn",
    "outpatient": "outpatient outpatients outpt outp op o out amb ambulatory office officevisit clinic "
    "hospitaloutpatient outpatienthospital outpatientvisit outpatientsurgery hospitaloutpatientsurgery daysurgery "
    "samedaysurgery ambulatorysurgery sds ss e ed er emer emergency emergencydepartment emergencyroom "
    "emergencyroomvisit urgentcare obs obsenc observation vr virtual telehealth hh homehealth r recurring "
    "p preadmit prenc",
}
_SETTINGS = {word: setting for setting, words in _SPELLINGS.items() for word in words.split()}
_NOT_GIVEN = ("", "na", "nan", "null", "none", "unknown", "u", "n")
_LONGEST_QUOTED = 24


def setting_named(value: object) -> str | None:
    return _SETTINGS.get(folded(str(value)))


def setting_of(note: Note) -> str | None:
    """The setting that a note's columns give, if any. A value that names none is an error."""
    columns = note.columns
    value = value_for("setting", columns)
    if value is None or folded(str(value)) in _NOT_GIVEN:
        return setting_named(value_for("likely setting", columns))
    if (setting := setting_named(value)) is None:
        shown = f" {value}" if len(str(value)) <= _LONGEST_QUOTED else ""  # A longer one may be a piece of the note.
        raise ShallowcodeError(
            f"note {note.id}: its setting{shown} is unknown; write inpatient or outpatient, or give --setting"
        )
    return setting


def with_setting(note: Note, setting: str) -> Note:
    """In place of any that its columns give."""
    others = {name: value for name, value in note.columns.items() if role_of(name) != "setting"}
    return replace(note, meta=others | {"setting": setting}, unkept={})
