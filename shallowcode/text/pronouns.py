"""The pronouns that stand for someone other than the patient, as in "He lives with his wife. She has dementia."

Any other is the patient's, so only what leaves no doubt is followed, and only into the next sentence.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from shallowcode.text.asides import asides, own_roles
from shallowcode.text.persons import is_followed_by, persons
from shallowcode.text.tokens import Tokens, word_hash

if TYPE_CHECKING:
    from shallowcode.text.document import Document

# "His late maternal aunt" has this many words before its noun.
_BEFORE_NOUN = 3
_OTHER_SEX_OWNS = {"she": "his", "he": "her"}
# A word of the class `filler`, which may stand within any cue.
_FILLER = word_hash("really")


def with_antecedents(document: "Document") -> Tokens:
    """The tokens in which cues are sought.

    Such a pronoun has the form of its noun. An aside, and a noun that stands for the patient, have that of a filler.
    """
    tokens, pairs = document.tokens, list(_antecedents(document))
    skipped = [*chain.from_iterable(asides(document)), *own_roles(document)]
    if not pairs and not skipped:
        return tokens
    form = tokens.form.copy()
    for pronoun, noun in pairs:
        form[pronoun] = form[noun]
    form[skipped] = _FILLER
    return tokens._replace(form=form)


def _antecedents(document: "Document") -> Iterator[tuple[int, int]]:
    """Each pronoun's token, with its noun's."""
    table, sentences = persons(), document.sentences
    matches = document.find(table.nouns)
    for noun, phrase in zip(matches.first.tolist(), matches.phrase.tolist(), strict=True):
        own, pronoun = document.sentence_of.item(noun), table.pronouns[phrase]
        if own + 1 == len(sentences.body) or sentences.section[own] != sentences.section[own + 1]:
            continue
        at = sentences.body.item(own + 1)
        if at == sentences.end[own + 1] or document.form(at) != pronoun or pronoun not in _OTHER_SEX_OWNS:
            continue
        before = range(max(sentences.body.item(own), noun - _BEFORE_NOUN), noun)
        is_subject = before.start == sentences.body[own]
        is_dead = is_subject and is_followed_by(document, noun, "dead")
        is_alive = is_subject and is_followed_by(document, noun, "alive")
        is_meant = is_alive or is_dead or _OTHER_SEX_OWNS[pronoun] in map(document.form, before)
        if is_meant and (is_followed_by(document, at, "had") or (not is_dead and is_followed_by(document, at, "has"))):
            yield at, noun
