"""Sentence boundaries. A parity test holds them to spaCy's sentencizer on prose."""

import re
from collections.abc import Iterator
from itertools import pairwise

from shallowcode.records import Span
from shallowcode.resources import kb_words
from shallowcode.text.sections import heading
from shallowcode.text.words import STOP_WORDS

_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029]+")
_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)\]]*+(?=\s|$)|(?<=[a-z]{2})\.(?=[A-Z][a-z])""")
_ANSWER = re.compile(r"\s{1,9}(?:yes|no|y|n|none|denies|denied|never)(?:[.,;]|\s\s|\t|$)", re.IGNORECASE)
_LAST_WORD = re.compile(r"[\w.]*$")
_LOWER_NEXT = re.compile(r"\s{0,3}[a-z]")
_LIST_ITEM = re.compile(r"[-*•#]|\w{1,2}[.)]\s|[\w /]{1,30}:")
_ABBREVIATIONS = kb_words("dotted_words.tsv")
_WRAP_WIDTH = 45
_LINKS = STOP_WORDS - {"a", "i", "it", "her", "him", "this", "that"} | {"with", "without"}


def paragraphs(text: str) -> Iterator[Span]:
    """Lines without their outer white space; those that a hard wrap parted are joined again."""
    lines = [
        (match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip()))
        for match in _LINE.finditer(text)
        if not match[0].isspace()
    ]
    if not lines:
        return
    start = lines[0][0]
    for (a, b), (c, d) in pairwise(lines):
        adjacent = text[b:c].strip(" \t") in ("\n", "\r\n", "\r")
        if not (adjacent and _is_wrapped(text[a:b], text[c:d])):
            yield start, b
            start = c
    yield start, lines[-1][1]


def _is_wrapped(line: str, following: str) -> bool:
    """Short lines without a full stop are a list, whatever their case."""
    if line[-1] in ".!?:" or _LIST_ITEM.match(following) or heading(line) or heading(following):
        return False
    if line[-1] in ",-" or line.rsplit(None, 1)[-1].lower() in _LINKS:
        return True
    return following[0].islower() and (len(line) >= _WRAP_WIDTH or bool(_END.search(following)))


def sentences(text: str, paragraph: Span) -> Iterator[Span]:
    """The sentences of one paragraph."""
    start, end = paragraph
    for stop in _END.finditer(text, start, end):
        if stop.end() < end and _ends_sentence(text, (start, end), stop):
            yield start, stop.end()
            start = stop.end()
            while text[start].isspace():
                start += 1
    yield start, end


def _ends_sentence(text: str, rest: Span, stop: re.Match[str]) -> bool:
    """A mark does, except in "Dr.", "E. coli", "b.i.d. for", a list's "1.", "Cough? No" and "anemia, ? bleed"."""
    (start, end), dot = rest, stop.start()
    if stop[0] == "?":
        doubts = text[max(start, dot - 3) : dot].rstrip()[-1:] in ",:;(-.•" and (dot == start or text[dot - 1] in " (")
        return not (doubts or _ANSWER.match(text, dot + 1, end))
    if stop[0] != ".":
        return True
    last = _LAST_WORD.search(text, max(start, dot - 12), dot)
    word = last[0].lower() if last else ""
    if word in _ABBREVIATIONS or (word.isdigit() and dot - len(word) == start):
        return False
    initial = word[-1:].isalpha() and (len(word) == 1 or word[-2] == ".")
    return not (initial and _LOWER_NEXT.match(text, dot + 1))
