"""The length of mechanical ventilation, from the dates of its start and its end."""

import re
from collections.abc import Sequence

from shallowcode.codesets.icd10pcs.drafts import Draft
from shallowcode.codesets.icd10pcs.report import Report
from shallowcode.notes.dates import read_date

_VENTILATION, _DURATION = "5A19", "5"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"\b(\d{{4}}-\d\d-\d\d|\d\d?/\d\d?(?:/\d\d(?:\d\d)?)?|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?)\b"
_RANGE = re.compile(rf"{_DATE} ?(?:to|until|till|through|-|–) ?{_DATE}", re.IGNORECASE)
_START = re.compile(rf"\b(?:re-?)?intubated\b(?:(?!extubated)[^.;\n]){{0,80}}?\bon {_DATE}", re.IGNORECASE)
_END = re.compile(rf"(?<!not )(?<!not be )\bextubated\b[^.;\n]{{0,40}}?\bon {_DATE}", re.IGNORECASE)
_YEAR = re.compile(r"\d{4}|/\d+/")
# By the days between the dates. One day or four may lie on either side of 24 or 96 hours, so those stay a question.
_VALUES = {0: "3", 2: "4", 3: "4"} | dict.fromkeys(range(5, 180), "5")
_DAYS_OF_A_YEAR = 365
# A range ends within this many characters of the mention.
_TO_RANGE = 60


def with_durations(report: Report, drafts: Sequence[Draft]) -> list[Draft]:
    unsettled = [d for d in drafts if d.code.startswith(_VENTILATION) and _DURATION in d.open and d.is_done]
    if not unsettled or not (dates := _dates(report.document.text, unsettled)):
        return list(drafts)
    if (value := _VALUES.get(_days_between(*dates))) is None:
        return list(drafts)
    chosen, words = set(map(id, unsettled)), " to ".join(dates)
    return [
        draft.settled(f"{_VENTILATION}{value}{draft.code[5:]}", _DURATION, "duration", words)
        if id(draft) in chosen
        else draft
        for draft in drafts
    ]


def _dates(text: str, mentions: Sequence[Draft]) -> tuple[str, str] | None:
    """A range in a mention's sentence, or else those of the note's one intubation and one extubation."""
    for draft in mentions:
        end = draft.fact.spans[-1][1]
        if (found := _RANGE.search(text, end, min(draft.fact.sentence[1], end + _TO_RANGE))) is not None:
            return found[1], found[2]
    starts, ends = set(_START.findall(text)), set(_END.findall(text))
    return (starts.pop(), ends.pop()) if len(starts) == len(ends) == 1 else None


def _days_between(*dates: str) -> int:
    """-1 if one is no date. Where a year is left out, the end is the next such day."""
    whole = (date if _YEAR.search(date) else date + ("/2001" if "/" in date else " 2001") for date in dates)
    start, end = (read_date(date).day for date in whole)
    if start is None or end is None:
        return -1
    if all(map(_YEAR.search, dates)):
        return (end - start).days
    return (end.timetuple().tm_yday - start.timetuple().tm_yday) % _DAYS_OF_A_YEAR
