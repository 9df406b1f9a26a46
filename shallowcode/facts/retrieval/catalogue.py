"""Every description of a terminology and its training mentions, indexed by Lucene."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval import lucene
from shallowcode.facts.retrieval.lucene import Postings
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.learn.arrays import Array, offsets, stable_hash
from shallowcode.terminology.concepts import Terminology
from shallowcode.text.names import content_words
from shallowcode.text.words import Word

# Lucene stores lengths up to 40 exactly, which parity with it relies on.
MAX_WORDS = 32

TITLE, SYNONYM, MENTION, LEXICON, LOCAL = range(5)


class Mention(NamedTuple):
    """Words that a training note gave to a concept, once a note."""

    concept: int
    text: str


class Descriptions(NamedTuple):
    """Shortest first. The words of description `d` are the slice `starts[d]:starts[d + 1]` of the last three."""

    concept: Array
    source: Array
    starts: Array
    term: Array
    form: Array
    capitals: Array


@dataclass(frozen=True)
class Catalogue:
    """`mentioned[m]` is the description that mention `m` became, or -1 if it has no content word."""

    terminology: Terminology
    recipe: Recipe
    lucene_folder: Path
    texts: list[str]
    stems: list[str]
    forms: dict[str, int]
    descriptions: Descriptions
    postings: Postings
    mentioned: Array


class _Entry(NamedTuple):
    concept: int
    source: int
    text: str
    words: list[Word]


def build_catalogue(terminology: Terminology, mentions: Sequence[Mention], recipe: Recipe, folder: Path) -> Catalogue:
    """Write the Lucene index to `folder`, and export its postings."""
    entries: dict[tuple[object, ...], _Entry] = {}

    def add(entry: _Entry) -> tuple[object, ...]:
        key = (entry.concept, *[word.form for word in entry.words])
        if 0 < len(entry.words) <= MAX_WORDS:
            entries.setdefault(key, entry)
        return key

    for name in _names(terminology):
        add(name)
    mention_keys = [add(_Entry(concept, MENTION, text, content_words(text))) for concept, text in mentions]
    if not entries:
        raise ShallowcodeError(f"{', '.join(recipe.sources)}: no concept has a name with a word to search for")

    # With the shortest first, each term's postings are in falling order of BM25, so a search can stop early.
    position = {key: at for at, key in enumerate(sorted(entries, key=len))}
    ordered = [entries[key] for key in position]
    lucene.write(folder, ((terminology.concepts[entry.concept].code, entry.words) for entry in ordered))
    searcher = lucene.Searcher(folder, recipe)
    stems, postings = searcher.export()
    searcher.close()

    terms = {stem: at for at, stem in enumerate(stems)}
    forms = {word.form: terms[word.stem] for entry in ordered for word in entry.words}
    mentioned = np.array([position.get(key, -1) for key in mention_keys], np.int64)
    texts = [entry.text for entry in ordered]
    arrays = _as_arrays(ordered, terms, forms)
    return Catalogue(terminology, recipe, folder, texts, stems, forms, arrays, postings, mentioned)


def _names(terminology: Terminology) -> Iterator[_Entry]:
    """Where two codes have the same words, a user's name overrules the lexicon's, and that the publisher's."""
    concepts = terminology.concepts
    tiers = (
        ((at, LOCAL, text) for at, concept in enumerate(concepts) for text in concept.local_names),
        ((at, LEXICON, text) for at, concept in enumerate(concepts) for text in concept.lexicon),
        ((at, SYNONYM if n else TITLE, text) for at, c in enumerate(concepts) for n, text in enumerate(c.descriptions)),
    )
    taken: set[frozenset[str]] = set()
    for tier in tiers:
        used = set()
        for at, source, text in tier:
            words = content_words(text)
            if (forms := frozenset([word.form for word in words])) not in taken:
                yield _Entry(at, source, text, words)
            if tier is not tiers[-1]:  # Of a million names, these sets would take a gigabyte.
                used.add(forms)
        taken |= used


def _as_arrays(entries: Sequence[_Entry], terms: dict[str, int], forms: Iterable[str]) -> Descriptions:
    hashes = {form: stable_hash(form) for form in forms}
    words = [word for entry in entries for word in entry.words]
    # In a name written wholly in capitals, only a lone word is taken for an abbreviation.
    shouted = np.array([entry.text.isupper() and len(entry.words) > 1 for entry in entries])
    starts = offsets(len(entry.words) for entry in entries)
    return Descriptions(
        concept=np.array([entry.concept for entry in entries], np.int32),
        source=np.array([entry.source for entry in entries], np.int8),
        starts=starts,
        term=np.array([terms[word.stem] for word in words], np.int32),
        form=np.array([hashes[word.form] for word in words], np.int64),
        capitals=np.array([word.capitals for word in words]) & ~shouted.repeat(np.diff(starts)),
    )
