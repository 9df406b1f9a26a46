"""A note as the passages that are searched and aligned: as a rule, one a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shallowcode.records import Span
from shallowcode.text.abbreviations import Abbreviations
from shallowcode.text.sections import heading, section_after, section_kind
from shallowcode.text.sentences import paragraphs, sentences
from shallowcode.text.tokens import Token, tokenize
from shallowcode.text.words import CONTENT

# An alignment is a set of bits in one integer, so a passage holds at most 62 content words: a line's
# lead-in, a stride of its own, and a margin on either side that it shares with its neighbours.
_STRIDE, _MARGIN, _LEAD_IN_WORDS = 42, 8, 4
_HEADING_WITHIN = 80
_LEAD_IN = re.compile(r"[^\W\d_]{2,20}(?:[ /][^\W\d_]{2,20}){0,3}:")


class Passage(NamedTuple):
    """`own` is the stretch in which a fact must end to belong to this passage and not to a neighbour."""

    tokens: list[Token]
    own: Span
    sentence: Span
    section: str | None
    lead_in: str
    lead_in_tokens: int


def passages(text: str) -> Iterator[Passage]:
    """Short forms give way to their long forms. A lead-in ("Left knee:") goes with each sentence of its line."""
    abbreviations = Abbreviations(text)
    section = None
    for paragraph in paragraphs(text):
        before = section
        match = _LEAD_IN.match(text, *paragraph)
        lead_in = tokenize(text, *match.span()) if match else []
        if sum(token.word.kind == CONTENT for token in lead_in) > _LEAD_IN_WORDS:
            lead_in = []
        name = " ".join(token.word.stem for token in lead_in)
        for sentence in sentences(text, paragraph):
            opening = text[sentence[0] : min(sentence[1], sentence[0] + _HEADING_WITHIN)]
            section = section_after(section, opening, whole_line=sentence == paragraph)
            carried = lead_in if sentence[0] > paragraph[0] else []
            for tokens, own in _pieces(abbreviations.expand(tokenize(text, *sentence)), sentence):
                opens = bool(carried) or own[0] <= paragraph[0]
                yield Passage(carried + tokens, own, sentence, section, name, len(lead_in) if opens else 0)
        # "FH: diabetes" speaks for its own line. Taking what follows for a relative's or the past would lose it.
        if (
            section != before
            and section_kind(section) in ("family", "history")
            and not heading(text[slice(*paragraph)])
        ):
            section = before if section_kind(before) not in ("family", "history") else None


def _pieces(tokens: list[Token], sentence: Span) -> Iterator[tuple[list[Token], Span]]:
    content = [at for at, token in enumerate(tokens) if token.word.kind == CONTENT]
    if len(content) <= _STRIDE + 2 * _MARGIN:
        if content:
            yield tokens, sentence
        return
    for first in range(0, len(content), _STRIDE):
        after = first + _STRIDE
        begin = content[first - _MARGIN] if first else 0
        stop = content[after + _MARGIN] if after + _MARGIN < len(content) else len(tokens)
        own_end = tokens[content[after]].start if after < len(content) else sentence[1]
        yield tokens[begin:stop], (tokens[content[first]].start, own_end)
