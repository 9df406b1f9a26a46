"""The words that describe a person, as the age does in "a brother, age 32, with diabetes"."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shallowcode.text import gaps
from shallowcode.text.persons import is_followed_by, persons, says
from shallowcode.text.tokens import CAPITALS, UPPER

if TYPE_CHECKING:
    from shallowcode.text.document import Document

_LONGEST = 12
# "With her elder son" has its "with" this many words before the noun.
_BEFORE_NOUN = 3
_MARKS = frozenset(",()-/.")


def asides(document: "Document") -> Iterator[range]:
    """The tokens of each. After "is here with her son, 32," only a "who" tells that the illness is the son's."""
    sentences, tokens = document.sentences, document.tokens
    for noun in document.find(persons().nouns).first.tolist():
        sentence = document.sentence_of.item(noun)
        stop = min(sentences.end.item(sentence), noun + 1 + _LONGEST)
        end = noun + 1
        while end < stop and tokens.gap[end] < gaps.CELL and _may_describe(document, end):
            end += 1
        told = [form for form in map(document.form, range(noun + 1, end)) if form not in _MARKS]
        if not told or told[-1] == "and":
            continue
        if (
            document.form(end - 1) == ","
            and document.form(noun + 1) not in _MARKS
            and is_followed_by(document, end - 1, "has")
        ):
            continue  # "Has a son in Ohio, has gout"
        before = range(max(sentences.body.item(sentence), noun - _BEFORE_NOUN), noun)
        accompanies = any(says(document, at, "beside") for at in before)
        if is_followed_by(document, end - 1, "who") or (not accompanies and is_followed_by(document, end - 1, "with")):
            yield range(noun + 1, end)


def own_roles(document: "Document") -> Iterator[int]:
    """The nouns that say what the patient is, as in "she is a 45-year-old mother with gout"."""
    for noun in document.find(persons().nouns).first.tolist():
        if says(document, noun, "parent"):
            body, at = document.sentences.body.item(document.sentence_of.item(noun)), noun - 1
            while at > max(body, noun - _LONGEST) and (says(document, at, "role") or _is_number_or_mark(document, at)):
                at -= 1
            opening = [document.form(token) for token in range(max(body, at - 1), at + 1)]
            is_said = opening in (["is", "a"], ["is", "an"]) and (at - 2 < body or document.form(at - 2) != "there")
            if is_said or (opening == ["this"] and at < noun - 1):
                yield noun


def _is_number_or_mark(document: "Document", token: int) -> bool:
    return (form := document.form(token)) in _MARKS or form[0].isdigit()


def _may_describe(document: "Document", token: int) -> bool:
    """A number, a mark, a word such as "aged", or a name that is set off: ", Mary," or "in Ohio"."""
    if _is_number_or_mark(document, token) or says(document, token, "aside"):
        return True
    is_name = document.tokens.shape.item(token) & (UPPER | CAPITALS) == UPPER
    return is_name and document.form(token - 1) in (",", "(", "in", "named")
