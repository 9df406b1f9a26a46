"""The patient's age and sex, from a note's own words where its columns do not give them."""

from functools import cache

from shallowcode.notes.patient import OLDEST, YEARS_IN, Patient
from shallowcode.text.document import Document
from shallowcode.text.phrases import Phrases

_UNITS = ("year", "yr", "month", "week", "day")
_AGES = [(f"{unit}{joint}old", YEARS_IN[unit[0]]) for unit in _UNITS for joint in ("-", " ")]
_AGES += [("yo", 1), ("y/o", 1), ("y.o.", 1)]
_NOUNS = dict.fromkeys(("male", "man", "boy", "gentleman", "m"), "male")
_NOUNS |= dict.fromkeys(("female", "woman", "girl", "lady", "f", "gravida"), "female")
_PRONOUNS = {"he": "male", "his": "male", "him": "male", "she": "female", "her": "female"}
# Before an age or after it, these make it someone else's: "born to a 26-year-old", "her 5-year-old son".
_OWNERS = {"to", "her", "his", "their", "whose"}
_RELATIVES = {
    "son",
    "daughter",
    "mother",
    "father",
    "sister",
    "brother",
    "wife",
    "husband",
    "grandson",
    "granddaughter",
}
# The noun follows the age within this many tokens: "45-year-old right-handed white man".
_TO_NOUN = 6
# Pronouns give the sex if there are this many, and those of the other sex are at most this share.
_FEWEST_PRONOUNS, _OTHER_SHARE = 2, 0.1


@cache
def _ages() -> Phrases:
    return Phrases([phrase for phrase, _ in _AGES])


@cache
def _pronouns() -> Phrases:
    return Phrases(list(_PRONOUNS))


def patient_of(document: Document, given: Patient) -> Patient:
    """What is given overrules what is read. A pregnancy in the note's words is left to the code set."""
    age, noun = _introduced(document)
    sex = given.sex or ("female" if given.pregnant else noun or _by_pronouns(document))
    return Patient(age if given.age is None else given.age, sex, given.pregnant)


def _introduced(document: Document) -> tuple[float | None, str | None]:
    """The first age that the note gives the patient, and the sex of the noun after it."""
    number, matches = document.tokens.number, document.find(_ages())
    for first, end, phrase in zip(*(column.tolist() for column in matches), strict=True):
        start = max(0, first - 2)
        if not 0 <= (value := int(number[start:first].max(initial=-1))) <= OLDEST:
            continue
        start += int(number[start:first].argmax())
        last = min(end + _TO_NOUN, int(document.sentences.end[document.sentence_of[first]]))
        before = [form for form in map(document.form, range(max(0, start - 2), start)) if form not in ("a", "an")]
        after = list(map(document.form, range(end, last)))
        if _OWNERS.isdisjoint(before[-1:]) and _RELATIVES.isdisjoint(after[:1]):
            return value * _AGES[phrase][1], next(filter(None, map(_NOUNS.get, after)), None)
    return None, None


def _by_pronouns(document: Document) -> str | None:
    by_phrase = list(_PRONOUNS.values())
    sexes = [by_phrase[phrase] for phrase in _pronouns().every(document.tokens).phrase.tolist()]
    if len(sexes) < _FEWEST_PRONOUNS:
        return None
    others = {sex: len(sexes) - sexes.count(sex) for sex in ("male", "female")}
    return next((sex for sex, count in others.items() if count / len(sexes) <= _OTHER_SHARE), None)
