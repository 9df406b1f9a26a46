"""ICD-10-CM codes that differ only in their side."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.icd_names import side

UNSTATED = "unspecified"
SIDES = ("right", "left", "bilateral", UNSTATED)

_ASIDE, _WORD = re.compile(r"\([^()]*\)|\[[^\[\]]*\]"), re.compile(r"\w+")
_SIDE_WORDS = {"right", "left", "bilateral", "unilateral", "unspecified", "side", "laterality"}
_IGNORED = _SIDE_WORDS | {"of", "the", "in", "and", "or"}
# A title names the paired part only when it names a side: "Myopia, right eye" beside "Myopia, bilateral".
_PAIRED = {"eye", "ear", "limb", "extremity", "breast", "lung", "leg"}


def sides(terminology: Terminology, among: Iterable[int]) -> dict[int, dict[str, int]]:
    """For each of these billable codes that has them, the codes for `right`, `left`, `bilateral` and `UNSTATED`."""
    groups: defaultdict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    concepts = terminology.concepts
    billable = [at for at in among if concepts[at].billable and concepts[at].system == "icd10cm"]
    with_sides = {concepts[at].code[:3] for at in billable if "right" in concepts[at].name.lower()}
    for at in billable:
        if (concept := concepts[at]).code[:3] in with_sides:
            words = frozenset().union(*map(_telling_words, _ASIDE.sub("", concept.name).rsplit(",", 1)))
            which = side(concept.name) or UNSTATED
            # "Unspecified" is also said of a kind, and left-sided colitis is no side of colitis.
            key = (concept.code[:3], words)
            if which != UNSTATED or UNSTATED not in groups[key] or _nearer(terminology, groups[key], at):
                groups[key][which] = at
    return {at: group for group in groups.values() if "right" in group and "left" in group for at in group.values()}


@lru_cache(maxsize=100)
def _telling_words(text: str) -> frozenset[str]:
    """Titles with a 7th character follow each other, and share what stands before or after their last comma."""
    return frozenset(map(_singular, _WORD.findall(text.lower()))) - _IGNORED - _PAIRED


@lru_cache(maxsize=10_000)
def _singular(word: str) -> str:
    """A bilateral code's title has the plural: "bilateral carotid arteries"."""
    return {"feet": "foot"}.get(word) or re.sub("ies$", "y", word).removesuffix("s")


def side_table(terminology: Terminology) -> Array:
    """By concept, the position of its code for each of `SIDES`, or -1."""
    table = np.full((len(terminology.concepts), len(SIDES)), -1, np.int32)
    for at, group in sides(terminology, range(len(table))).items():
        table[at] = [group.get(side, -1) for side in SIDES]
    return table


def _nearer(terminology: Terminology, group: dict[str, int], at: int) -> bool:
    """Of two codes without a side, whether the later is the one that stands beside the sided ones."""
    concepts = terminology.concepts
    return "right" in group and concepts[at].code[:5] == concepts[group["right"]].code[:5]
