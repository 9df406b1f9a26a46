"""Noticing ICD-9-CM codes that a spreadsheet turned into numbers: 038.9 into 38.9, and 250.00 into 250."""

import re
from collections.abc import Iterable

from shallowcode.errors import ShallowcodeError
from shallowcode.records import Label
from shallowcode.terminology.concepts import ICD9, Terminology

_NUMBER = re.compile(r"\d{1,5}(\.\d{1,2})?")


def refuse_codes_made_numbers(labels: Iterable[Label], terminology: Terminology) -> None:
    """A code lost its zeros if it is billable only with them, and no code of the corpus has kept such a zero.

    A corpus labelled with three-digit categories alone is not refused.
    """
    if ICD9 not in terminology.releases:
        return
    codes = sorted({label.code for label in labels if _NUMBER.fullmatch(label.code)})
    if all(len(code) == 3 and code.isdigit() for code in codes):
        return

    def is_billable(code: str) -> bool:
        return any(terminology.concepts[at].billable for at in terminology.matching(code))

    kept_zeros = sum(code.startswith("0") or ("." in code and code.endswith("0")) for code in codes)
    lost = {code: whole for code in codes if not is_billable(code) for whole in _with_zeros(code) if is_billable(whole)}
    # Cells that list several codes stay text, and keep their zeros.
    if len(lost) > kept_zeros:
        code = min(lost, key=lambda choice: ("." not in choice, choice))
        raise ShallowcodeError(
            f"a spreadsheet seems to have made the ICD-9 codes numbers, which drops their zeros: {code} may be "
            f"{lost[code]}. Export them again, with that column as text"
        )


def _with_zeros(code: str) -> list[str]:
    whole, dot, decimals = code.partition(".")
    padded = [f"{whole.zfill(3)}.{decimals.ljust(size, '0')}" for size in (1, 2)] if len(whole) <= 3 else []
    return padded if dot else [code.zfill(4), code.zfill(5), *padded]
