"""Each kernel of `text/` against plain Python."""

import sys
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shallowcode.text.conventions import USUAL
from shallowcode.text.document import Document
from shallowcode.text.phrases import Phrases
from shallowcode.text.scanner import TOKEN, scan
from shallowcode.text.words import CONTENT
from tests.text.notes import notes

# The first two hash in 64 bits, which Python does not, and have twins of their own below. They call the third.
_COMPILED = ("shallowcode.text.scanner", "shallowcode.text.phrases", "shallowcode.learn.arrays")


@contextmanager
def interpreted():
    """The kernels run as the Python that they are written in, which checks every index."""
    with pytest.MonkeyPatch.context() as patch:
        for module in [module for name, module in sys.modules.items() if name.startswith("shallowcode.text.")]:
            for name, value in list(vars(module).items()):
                if hasattr(value, "py_func") and value.py_func.__module__ not in _COMPILED:
                    patch.setattr(module, name, value.py_func)
        yield


def all_of(text):
    document = Document(text)
    words = np.flatnonzero(document.tokens.kind == CONTENT)
    starts = np.arange(len(words) + 1)
    columns = (*document.tokens, *document.sentences, *document.passages, np.array(document.masked(starts, words)))
    assertions = document.assertions(starts, words, linked=True)
    return [column.tolist() for column in columns], document.sections, document.kind, assertions


@settings(max_examples=300, deadline=None)
@given(notes)
def test_compiled_and_interpreted_kernels_read_alike(text):
    compiled = all_of(text)
    with interpreted():
        assert all_of(text) == compiled


@settings(deadline=None)
@given(notes | st.text() | st.text("aA1.-'’s non\xad\u0301_\u200b"))
def test_the_scanner_finds_the_tokens_of_the_regular_expression(text):
    start, end, _, spelling, first, _ = scan(text)
    written = [text[a:b] for a, b in zip(start, end, strict=True)]
    assert list(zip(start, end, strict=True)) == [match.span() for match in TOKEN.finditer(text)]
    assert [written[first[number]] for number in spelling] == written
    assert len(first) == len(set(written))


def without_fillers(words):
    return [word for at, word in enumerate(words) if word != "very" or at in (0, len(words) - 1)]


_words = st.sampled_from(["red", "hot", "knee", "very"])


@settings(deadline=None)
@given(st.lists(st.lists(_words, min_size=1, max_size=4), min_size=1, max_size=6), st.lists(_words, max_size=20))
def test_phrases_are_found_as_by_trying_each_at_each_place(phrases, words):
    wanted, spelt = [], [without_fillers(phrase) for phrase in phrases]
    for first in range(len(words)):
        for end in range(len(words), first, -1):
            if (run := without_fillers(words[first:end])) in spelt:
                wanted.append((first, end, spelt.index(run)))
    table = Phrases([" ".join(phrase) for phrase in phrases], fillers=["very"])
    assert list(zip(*table.every(Document(" ".join(words)).tokens), strict=True)) == wanted


def steps_to_read(text):
    """How many lines of Python run."""
    steps = 0

    def count(frame, event, _):
        nonlocal steps
        steps += 1
        return count

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        all_of(text)
    finally:
        sys.settrace(tracer)
    return steps


@pytest.mark.parametrize(
    "piece",
    ["gout ", "no gout, ", "Plan: ", "- gout\n", "Denies:\n", "(", "+a -b ", "Yes\tNo\n", "1. ", "FH: gout  ", "ab-\n"],
)
def test_the_cost_of_an_endless_pattern_is_linear(piece, monkeypatch):
    """A cue's reach is bounded, so past that bound each further piece costs the same."""
    USUAL.assertion_cues[False], USUAL.masking_cues[False], all_of(piece * 3)
    monkeypatch.setattr("shallowcode.text.scope.FURTHEST", 12)
    with interpreted():
        short, middle, long = (steps_to_read(piece * count) for count in (40, 80, 120))
    assert 0 < long - middle < 1.02 * (middle - short)
