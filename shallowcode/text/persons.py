"""`kb/pronouns.tsv`: the nouns for people other than the patient, and the words round them."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from shallowcode.resources import kb_rows
from shallowcode.text.names import words_of
from shallowcode.text.phrases import Phrases

if TYPE_CHECKING:
    from shallowcode.text.document import Document

_LONGEST_PHRASE = 3
_ANY_NUMBER = "0"


class Persons(NamedTuple):
    """`pronouns` are those of the `nouns`, and `phrases` holds each other row's forms."""

    nouns: Phrases
    pronouns: list[str]
    phrases: dict[str, set[tuple[str, ...]]]


@cache
def persons() -> Persons:
    rows = {name: cells for name, *cells in kb_rows("pronouns.tsv")}
    pronouns = {noun: pronoun for pronoun in ("she", "he", "they") for noun in rows.pop(pronoun)}
    phrases = {name: {tuple(word.form for word in words_of(cell)) for cell in cells} for name, cells in rows.items()}
    return Persons(Phrases(list(pronouns)), list(pronouns.values()), phrases)


def says(document: "Document", token: int, row: str) -> bool:
    """Whether a token is one of a row's words."""
    return (document.form(token),) in persons().phrases[row]


def is_followed_by(document: "Document", token: int, row: str) -> bool:
    """Whether one of a row's phrases comes next in the token's sentence."""
    end = min(token + 1 + _LONGEST_PHRASE, document.sentences.end.item(document.sentence_of.item(token)))
    forms = [_ANY_NUMBER if document.tokens.number[at] >= 0 else document.form(at) for at in range(token + 1, end)]
    return any(tuple(forms[:size]) in persons().phrases[row] for size in range(1, _LONGEST_PHRASE + 1))
