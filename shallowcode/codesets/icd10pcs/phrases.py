"""The phrases of `kb/procedures/axes.tsv`, and what they say in a note."""

import re
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.wording import Mention, Vocabulary, Wording, within
from shallowcode.records import Fact
from shallowcode.resources import kb_rows


class Rule(NamedTuple):
    """`prefixes` matches the codes that it is for."""

    prefixes: re.Pattern[str]
    position: int
    values: list[str]
    reach: str


class Said(NamedTuple):
    """A character's values, best first, and the words that gave them."""

    values: list[str]
    words: str


@cache
def _table() -> tuple[dict[str, Rule], Vocabulary]:
    """A row's number is the meaning of its phrases."""
    table, phrases = {}, {}
    for at, (prefixes, position, values, reach, *listed) in enumerate(kb_rows("procedures/axes.tsv")):
        table[str(at)] = Rule(re.compile("|".join(prefixes.split())), int(position), values.split(), reach)
        phrases[str(at)] = listed
    return table, Vocabulary(phrases.items(), procedures=True)


@cache
def rules(stem: str, position: int) -> dict[str, Rule]:
    return {row: rule for row, rule in _table()[0].items() if rule.position == position and rule.prefixes.match(stem)}


def anywhere(wording: Wording, row: str) -> str | None:
    """The first phrase that is not denied, feared or past: "the risk of conversion to open" converts nothing."""
    for phrase in wording.found(row, _table()[1]):
        # The cues for disorders know more ways to list an operation's risks.
        if phrase.assertion.is_current and wording.mention(*phrase[:3]).assertion.status != "hypothetical":
            return wording.evidence(phrase).text
    return None


def beside(wording: Wording, fact: Fact, fitting: dict[str, Rule]) -> Said | None:
    """By the nearest phrase in the fact's sentence. A longer one hides one within it: "two drug-eluting"."""
    if not fitting or not (phrases := wording.found(None, _table()[1])):
        return None
    place = wording.place(fact)
    found = [phrase for phrase in within(phrases, *wording.around(place)) if phrase.meaning in fitting]
    whole = [phrase for phrase in found if _agrees(phrase, place) and not any(_hides(other, phrase) for other in found)]
    nearest = min(whole, key=lambda phrase: (phrase.distance(place), int(phrase.meaning)), default=None)
    return Said(fitting[nearest.meaning].values, wording.evidence(nearest).text) if nearest else None


def _agrees(phrase: Mention, place: Mention) -> bool:
    """The "open" of "laparoscopic, possible open" says nothing, but that of a declined open repair does."""
    is_part = place.first <= phrase.first < place.end
    return is_part or phrase.holds or phrase.assertion[:2] == place.assertion[:2] or phrase.assertion[0] == "planned"


def _hides(longer: Mention, phrase: Mention) -> bool:
    return longer.first <= phrase.first and phrase.end <= longer.end and longer[:2] != phrase[:2]
