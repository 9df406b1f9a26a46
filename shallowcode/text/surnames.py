"""Whether an eponym is somebody's name: "John Parkinson", "MR. RAJIV PARKINSON" or "Patient: PARKINSON, JOHN"."""

import re
from functools import cache

from shallowcode.records import Span
from shallowcode.resources import kb_words
from shallowcode.text.words import STOP_WORDS

# In characters, on each side.
_NEAR = 50
_NAME = r"(?P<name>[A-Z][A-Za-z]+)"
_TITLE = r"(?i:\b(?:mr|mrs|ms|miss|dr|prof)\.?|\bname:)[ \t]+"
_BEFORE = re.compile(rf"(?P<title>{_TITLE})?\b{_NAME}(?: [A-Z]\.?)?[ \xa0-]\Z")
_LABEL = re.compile(r"(?i)\b(?:patient|name):\s*\Z")
_AFTER_COMMA = re.compile(rf", ?{_NAME}(?=\s[A-Z]\b|\s*[\n,.(]|\s*\Z|\s\s|\s(?:DOB|MRN))")
_INTRODUCED = re.compile(r"(?i)(?:,| is) an? \d+[- ]?(?:year|month|y/?o)|,? \(?(?:DOB|MRN)\b")
_DISEASE = re.compile(r"(?i)\s(?:disease|syndrome)")


def is_surname(text: str, word: Span) -> bool:
    """By a given name beside it, by a title and any given name before it, or by an age or a number after it."""
    start, end = word
    before, after = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    if not text[start].isupper() or _DISEASE.match(after):
        return False
    if (given := _AFTER_COMMA.match(after)) and (_LABEL.search(before) or _opens_line(before, given["name"])):
        return True
    if not (given := _BEFORE.search(before)) or (name := given["name"].lower()) in STOP_WORDS or name in ("has", "had"):
        return False
    is_possessive = not text[start:end].isalpha()
    # Before a word in small letters, "MS." and "MR." are diagnoses.
    is_titled = bool(given["title"]) and (given["name"].isupper() or not given["title"].startswith(("MS", "MR.")))
    return name in _given_names() or (not is_possessive and (is_titled or bool(_INTRODUCED.match(after))))


def _opens_line(before: str, name: str) -> bool:
    """Of "Parkinson, John". Later in a line it may be a list of relatives: "Diabetes, Mary; Parkinson, John"."""
    return name.lower() in _given_names() and before.rpartition("\n")[2].strip().lower() in ("", "re:", "cc:")


@cache
def _given_names() -> frozenset[str]:
    return kb_words("given_names.tsv")
