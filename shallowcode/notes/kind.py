"""A note's kind, from its document type as record systems spell it."""

import re
from functools import lru_cache

from shallowcode.notes.columns import columns_for
from shallowcode.records import KINDS, Note

# The usual LOINC codes of documents.
LOINC_NAMES = {
    **dict.fromkeys(("18842-5", "11490-0", "28655-9", "34105-7", "34106-5"), "Discharge summary"),
    **dict.fromkeys(("11504-8", "28573-4", "34874-8"), "Operative note"),
    **dict.fromkeys(("28570-0", "11505-5"), "Procedure note"),
    **dict.fromkeys(("11488-4", "34104-0"), "Consult note"),
    **dict.fromkeys(("34117-2", "11492-6", "47039-3"), "History and physical"),
    **dict.fromkeys(("34111-5", "34878-9", "28568-4", "51846-4", "59258-4"), "Emergency department note"),
    **dict.fromkeys(("18748-4", "11528-7", "18726-0", "68604-8", "18747-6", "18755-9"), "Diagnostic imaging study"),
    **{"34108-1": "Outpatient note", "11506-3": "Progress note", "18761-7": "Transfer summary"},
}
# HL7 v2's table 0270, as far as it names a kind of note.
HL7_NAMES = {
    **{"DS": "Discharge summary", "OP": "Operative report", "CN": "Consultation", "DI": "Diagnostic imaging"},
    **{"ED": "Emergency department report", "HP": "History and physical", "PR": "Progress note"},
    **{"PN": "Procedure note", "SP": "Surgical pathology", "CD": "Cardiodiagnostics", "TS": "Transfer summary"},
}
# Alone, `OP` may as well mean outpatient, and `PN` a progress note. `RR` is MIMIC-IV's.
_CODES = {code: name for code, name in HL7_NAMES.items() if code not in ("OP", "PN")} | {"RR": "Radiology report"}
_LOINC = re.compile(r"\b\d{5}-\d\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# The first that fits a type's words wins. None is for types that name a kind of note without being one.
_RULES = (
    (None, "instructions?|planning|education|consent|checklist|orders?|referral|request|telephone|phone|call"),
    (None, "nursing|nurse(?! practitioner)|rn|pharmacy|medications?|social|case management|nutrition|pathology"),
    (None, "(physical|occupational|speech|respiratory) therapy|pt|ot|slp|rehab services|anesthesia|anaesthesia"),
    ("office", "(post|after|hospital|ed|er) (hospital )?(discharge )?follow ?up|post (hospital )?discharge"),
    ("emergency", "(?<!patient )ed|er(?! pr)|emergency(?! (surgery|operati))"),
    ("discharge", "(discharge|disch|dc|d c|death|expiration|transfer) (summar[a-z]+|summ|sum|note|letter|report)"),
    ("discharge", "^discharge$|hospital summary"),
    ("consult", "consults?|consultations?|h (and )?p|history (and )?physical|admission (note|history)"),
    ("office", "office|clinic|(outpatient|ambulatory|op) (progress|visit|follow ?up)|outpatient note"),
    (None, "(pre|post) ?(op|operative|procedure)(?! (report|summary))|progress|follow ?up"),
    ("operative", "operative|operation|op (note|report)|(procedure|delivery) (note|report)|^procedures?$"),
    ("radiology", "radiology|radiological|imaging|x ?ray|xr|cxr|ct|cta|mri|mra|ultrasound|mammogram|mammography"),
    ("radiology", "^(rad|mr|us|nm|pet) (?!note|summary)"),
)
_PATTERNS = [(kind, re.compile(rf"\b(?:{words})\b")) for kind, words in _RULES]
# A longer value is no type of document.
_LONGEST = 200


@lru_cache(maxsize=1000)
def kind_named(document_type: str) -> str | None:
    """One of `KINDS`, or None for a type such as "Progress Note" or "Other", which may be of several."""
    name = document_type.strip()
    if name.lower() in KINDS[:-1]:
        return name.lower()
    if (code := _LOINC.search(name)) and code[0] in LOINC_NAMES:
        name = LOINC_NAMES[code[0]]
    words = " ".join(_WORD.findall(_CODES.get(name.upper(), name))).lower()
    return next((kind for kind, pattern in _PATTERNS if pattern.search(words)), None)


def given_kind(note: Note) -> str | None:
    """By the first column that names one. "Other" is a catch-all of record systems, so it counts only under `kind`."""
    columns = note.columns
    kinds = (kind_named(str(columns[name])[:_LONGEST]) for name in columns_for("kind", columns))
    return next(filter(None, kinds), "other" if columns.get("kind") == "other" else None)
