"""What the guidelines need to know of the code set."""

import re
from collections.abc import Callable
from functools import cache

from shallowcode.codesets.icd10cm.tables import Patterns, patterns_in, sided_form
from shallowcode.problems.proposals import Proposal
from shallowcode.records import Flag
from shallowcode.terminology.concepts import Concept, Terminology
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.icd_names import essential_words, side
from shallowcode.terminology.sides import SIDES, UNSTATED
from shallowcode.terminology.stored import sides_of

SEVENTH = len("S00.00X")
_MANIFESTATION = re.compile(r"in (?:other )?(?:\w+ )?(?:diseases?|disorders?|conditions?) classified elsewhere")
# These repeat the words of other categories, and are coded beside them: metastases, sequelae and so on.
_APART = Patterns("C77-C79 I11 I13 I69 S")
_PHASE = re.compile(r", (?=subsequent encounter|sequela$)")
_LATER_WHEN_OPEN = {"B": "EHMQ", "C": "FJNR"}


def _detail(concept: Concept) -> tuple[bool, ...]:
    """Sorts a code's children by how much they add to it."""
    name = concept.name.lower()
    residual = "unspecified" in name or "without" in name
    sided = side(name) in ("right", "left", "bilateral")
    return (
        concept.code[SEVENTH:] > "A",
        sided,
        not residual,
        " with " in name,
        concept.code[-1] != "9",
        "other" in name,
    )


class Tabular:
    """ICD-10-CM by code. Each answer is worked out when it is first asked for.

    It reads one terminology, or asks a function for one with all the codes of a category.
    """

    def __init__(self, source: Terminology | Callable[[str], Terminology]) -> None:
        self._holding = source if callable(source) else lambda category: source
        self._side_table = cache(sides_of)
        self._category, self._concept = cache(self._codes_in), cache(self._read)
        self.notes, self.billable, self.sides = cache(self._notes), cache(self._billable), cache(self._sides_of)
        self.is_vague, self.is_first_encounter = cache(self._is_vague), cache(self._is_first_encounter)
        self._words = cache(lambda code: frozenset(essential_words(self._concept(code).name)))

    def _codes_in(self, category: str) -> dict[str, int]:
        return self._holding(category).starting(SYSTEM, category)

    def _read(self, code: str) -> Concept:
        terminology = self._holding(code[:3])
        return terminology.concepts[terminology.position[SYSTEM, code]]

    def has(self, code: str) -> bool:
        return (SYSTEM, code) in self._holding(code[:3]).position

    def name(self, code: str) -> str:
        return self._concept(code).name

    def is_billable(self, code: str) -> bool:
        return self._concept(code).billable is not False

    def billable_in(self, category: str, seventh: str | None = None) -> list[str]:
        codes = self._category(category)
        return [code for code in codes if seventh in (None, code[SEVENTH:]) and self.is_billable(code)]

    def side(self, code: str) -> str | None:
        """The side that a code's title names."""
        return side(self.name(code))

    def is_manifestation(self, code: str) -> bool:
        return _MANIFESTATION.search(self.name(code)) is not None

    def intent(self, code: str) -> str:
        """Of a poisoning or toxic effect, the character that says whether it was an accident, self-harm and so on."""
        return code[:SEVENTH].rstrip("X")[-1]

    def with_intent(self, code: str, intent: str) -> str:
        at = len(code[:SEVENTH].rstrip("X")) - 1
        return code[:at] + intent + code[at + 1 :]

    def proposal(self, code: str, facts: list[int], flags: list[Flag], score: float = 0.0) -> Proposal:
        return Proposal(code, SYSTEM, self._concept(code).name, list(facts), list(flags), score)

    def _billable(self, code: str) -> str | None:
        """The code itself, or the one below it that says least: unspecified before other, and the first encounter."""
        while self._concept(code).billable is False:
            category = map(self._concept, self._category(code[:3]))
            if not (children := [concept for concept in category if code in concept.parents]):
                return None
            code = min(children, key=_detail).code
        return code

    def nearest(self, code: str | None) -> str | None:
        """What a code of the guidelines' tables is in this release, which may have split it or may not have yet."""
        if not code:
            return None
        if self.has(code):
            return self.billable(code)
        parent = next(filter(self.has, (code[:size] for size in range(len(code) - 1, 2, -1))), None)
        return parent if parent and self._concept(parent).billable else None

    def _sides_of(self, code: str) -> dict[str, str]:
        """The codes that differ from this one only in their side, by side."""
        terminology, group = self._holding(sided_form(code)[:3]), {}
        if (position := terminology.position.get((SYSTEM, sided_form(code)))) is not None:
            positions = sorted(zip(self._side_table(terminology)[position].tolist(), SIDES, strict=True))
            group = {side: terminology.concepts[at].code for at, side in positions if at >= 0}
        return group if sided_form(code) == code else group | {UNSTATED: code}

    def encounter(self, code: str, meaning: str) -> str | None:
        """The code with the first 7th character whose meaning holds these words. An open fracture stays open."""
        characters = _LATER_WHEN_OPEN.get(code[SEVENTH:], "") + "DGKPS"
        choices = filter(self.has, (code[:SEVENTH] + character for character in characters))
        return next((later for later in choices if meaning in _PHASE.split(self.name(later), maxsplit=1)[-1]), None)

    def _is_first_encounter(self, code: str) -> bool:
        return len(code) > SEVENTH and "initial encounter" in self._concept(code).name

    def _is_vague(self, code: str) -> bool:
        name = self._concept(code).name.lower()
        return code[0] not in "VWXYZ" and ("unspecified" in name or "without complications" in name)

    def refines(self, code: str, vague: str) -> bool:
        """Whether a code says all that an unspecified one does, and more."""
        if code == vague or code[0] != vague[0] or code[SEVENTH:] != vague[SEVENTH:]:
            return False
        if self._words(vague) < self._words(code):
            # "Hypertensive heart disease with heart failure" still wants a code for the heart failure.
            return code[:3] == vague[:3] or ("with" not in self._words(code) and code not in _APART)
        residual = self.name(vague).lower().endswith(", unspecified") and vague[0] != "R" and vague[-1] in "09"
        return (
            residual
            and code.startswith(self._concept(vague).parents[:1])
            and not self._words(vague) > self._words(code)
        )

    def _notes(self, code: str) -> tuple[Patterns, Patterns]:
        """The Excludes1 and the "code first" notes of a code and its ancestors."""
        line = [self._concept(code)]
        while (above := line[-1].parents) and self.has(above[0]) and all(above[0] != each.code for each in line):
            line.append(self._concept(above[0]))
        excludes, first = (
            " ".join([p for c in line for p in c.excludes]),
            " ".join([p for c in line for p in c.code_first]),
        )
        return patterns_in(excludes), patterns_in(first)
