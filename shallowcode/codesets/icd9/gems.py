"""From an ICD-9-CM diagnosis to its counterpart in ICD-10-CM and back, by CMS's General Equivalence Mappings."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree

from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.terminology import icd9, icd10cm
from shallowcode.terminology.concepts import ICD9, Terminology
from shallowcode.terminology.icd_names import essential_words
from shallowcode.terminology.packages import package_data

_FORWARD = "icd9toicd10cmgem.csv"
_DRUGS = Patterns("T36-T50")
_ADVERSE = "5"
# The GEMs add it to each kind of heart failure, but ICD-9-CM wants the note to say "congestive".
_CONGESTIVE = "428.0"


def _rows(name: str) -> Iterator[dict[str, str]]:
    with (package_data(ICD9) / name).open(encoding="utf-8", newline="") as file:
        yield from (row for row in csv.DictReader(file) if row["no_map"] == "0")


def _built_in_codes() -> Tabular:
    """A note needs few categories, so each is made when it is first asked for."""
    root = ElementTree.parse(package_data(icd10cm.SYSTEM) / icd10cm.TABULAR).getroot()
    categories = {diag.findtext("name"): diag for block in root.iter("section") for diag in block.findall("diag")}

    @cache
    def holding(category: str) -> Terminology:
        block = ElementTree.Element("section")
        block.extend([categories[category]] if category in categories else [])
        return Terminology(icd10cm.concepts_below(block, None, None), {icd10cm.SYSTEM: icd10cm.RELEASE})

    return Tabular(holding)


class Gems:
    """`codes` is the ICD-10-CM that ships with the product."""

    def __init__(self) -> None:
        self.codes, self._equivalents = _built_in_codes(), icd9.Equivalents(package_data(ICD9))
        self.newer, self.older = cache(self._newer), cache(self._older)
        self._forward: defaultdict[str, list[str]] = defaultdict(list)
        for row in _rows(_FORWARD):
            if int(row["choice_list"]) <= 1:
                self._forward[icd9.dotted(row["icd9cm"], ICD9)].append(icd10cm.dotted(row["icd10cm"]))
        # Where ICD-9-CM takes several codes for one, the first choice for each after the main one.
        self._further: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for row in _rows(icd9.GEM):
            if row["scenario"] == "1" and int(row["choice_list"]) > 1:
                further = self._further[icd10cm.dotted(row["icd10cm"])]
                further.setdefault(row["choice_list"], icd9.dotted(row["icd9cm"], ICD9))

    def _newer(self, code: str) -> str | None:
        """Of several, one that leads back to the code, and then the one whose title says least."""
        choices = filter(None, map(self.codes.nearest, self._forward.get(code, ())))
        return min(choices, key=lambda newer: (self._equivalents.of(newer) != code, *self._detail(newer)), default=None)

    def _detail(self, code: str) -> tuple[int, bool]:
        title = self.codes.name(code)
        return len(essential_words(title)), "unspecified" not in title.lower()

    def _older(self, code: str) -> tuple[str, ...]:
        """All that stand for it, with the main one first. An adverse effect takes only its drug's E code."""
        unsplit = f"{code[:-2]}X{code[-1]}"  # T83.511A is newer than the GEMs, which know it as T83.51XA.
        main = self._equivalents.of(code) or (self._equivalents.of(unsplit) if len(code) == len("T83.511A") else None)
        further = tuple(older for older in self._further.get(code, {}).values() if older != _CONGESTIVE)
        if code in _DRUGS and self.codes.intent(code) == _ADVERSE:
            return further
        return (main, *further) if main else ()


built_in_gems = cache(Gems)
