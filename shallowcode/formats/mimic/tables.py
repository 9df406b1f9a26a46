"""MIMIC's tables of discharge summaries and of codes, by admission."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import without_suffix
from shallowcode.files.tables.named import read_table
from shallowcode.records import Label
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, PCS
from shallowcode.terminology.icd9 import dotted
from shallowcode.terminology.icd10cm import SYSTEM as ICD10

log = logging.getLogger(__name__)

# Among this many ICD-9 codes, some are sure to begin with 0.
_MANY_CODES = 100
# For each kind of code: its tables in either release, with the system of each.
_TABLES: dict[str, dict[tuple[str, ...], str]] = {
    "icd9": {("diagnoses_icd",): ICD9, ("procedures_icd",): ICD9_PROCEDURES},
    "icd10": {("diagnoses_icd",): ICD10, ("procedures_icd",): PCS},
    "cpt": {("cptevents", "hcpcsevents"): "cpt"},
}
_CODE_COLUMNS = {
    "admission": ("hadm_id",),
    "code": ("icd9_code", "icd_code", "cpt_cd", "hcpcs_cd"),
    "version": ("icd_version",),
}
_NOTE_COLUMNS = {
    "admission": ("hadm_id",),
    "patient": ("subject_id",),
    "text": ("text",),
    "category": ("category",),
    "wrong": ("iserror",),
}


class Summary(NamedTuple):
    """A discharge summary, or an addendum to one."""

    admission: str
    patient: str
    text: str


def find_table(folders: Sequence[Path], names: Sequence[str]) -> Path:
    """At any depth, since MIMIC-IV comes as several downloads with folders of their own."""
    files = {path for folder in folders for path in folder.resolve().rglob("*") if path.is_file()}
    found = sorted(path for path in files if without_suffix(path).name.lower() in names)
    if not found:
        raise ShallowcodeError(f"{', '.join(map(str, folders))}: holds no table {' or '.join(names)}")
    if other := next((path for path in found if path.parent != found[0].parent), None):
        raise ShallowcodeError(f"both {found[0]} and {other} could be meant; name the folders of one release")
    return found[0]


def _number(cell: str) -> str:
    """The id without the `.0` that a data frame adds to a column with a missing value."""
    return cell.strip().removesuffix(".0")


def summaries(path: Path) -> Iterator[Summary]:
    """Those of MIMIC-III that a physician marked as wrong are left out."""
    for number, row in read_table(path, _NOTE_COLUMNS, required=("admission", "patient", "text")):
        wanted = row["category"].strip().lower() in ("", "discharge summary") and _number(row["wrong"]) != "1"
        if wanted and _number(row["admission"]) and row["text"].strip():
            if not _number(row["patient"]):
                raise ShallowcodeError(f"{path}, line {number}: has no subject_id, which keeps a patient in one split")
            yield Summary(_number(row["admission"]), _number(row["patient"]), row["text"])


def codes_by_admission(folders: Sequence[Path], kind: str) -> dict[str, list[Label]]:
    """Spelt as their publishers print them. MIMIC-III has no `icd_version`, and only ICD-9."""
    found: defaultdict[str, dict[Label, None]] = defaultdict(dict)
    labels: dict[tuple[str, str], Label] = {}
    for names, system in _TABLES[kind].items():
        path = find_table(folders, names)
        for number, row in read_table(path, _CODE_COLUMNS, required=("admission", "code")):
            code, version = row["code"].strip().upper(), _number(row["version"]) or "9"
            if not code or kind not in ("cpt", f"icd{version}"):
                continue
            if not re.fullmatch(r"[A-Z0-9]+", code):
                raise ShallowcodeError(f"{path}, line {number}: expected a code of letters and digits, without a dot")
            if (system, code) not in labels:
                labels[system, code] = Label(code=_printed(code, system), system=system)
            found[_number(row["admission"])][labels[system, code]] = None
        codes = [code for code_system, code in labels if code_system == system]
        if kind == "icd9" and len(codes) >= _MANY_CODES and not any(code.startswith("0") for code in codes):
            log.warning("%s: no code begins with 0; if a spreadsheet dropped those zeros, use the original", path)
    return {admission: list(admission_codes) for admission, admission_codes in found.items()}


def _printed(code: str, system: str) -> str:
    if system == ICD10:
        return f"{code[:3]}.{code[3:]}".rstrip(".")
    return dotted(code, system) if system in (ICD9, ICD9_PROCEDURES) else code
