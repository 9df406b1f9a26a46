"""Section 3.3's similarity features. Each is the greatest over a cluster's descriptions."""

from collections.abc import Callable, Collection

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from shallowcode.facts.candidates import Candidates, Slots
from shallowcode.facts.retrieval.batch import LINKS
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, bit_ends, highest, kernel, look_up, owners, ranges, sums
from shallowcode.learn.table import Table

_NEARBY_WORDS = 3
_LETTERS = 20


def similarity_features(candidates: Candidates, families: Collection[str]) -> Table:
    members = candidates.members
    slots = candidates.slots_of(members)
    idf = candidates.index.statistics.idf[slots.term]
    matched = slots.position >= 0
    size = len(members.mask)

    columns = _coverage("unigram.", slots.owner, matched, idf, size)
    same_form = candidates.batch.tokens.form[slots.token] == candidates.index.descriptions.form[slots.word]
    columns["unigram.same_form"] = _coverage("", slots.owner, matched & same_form, idf, size)["share"]
    if "bigram" in families:
        pair = np.flatnonzero(slots.owner[1:] == slots.owner[:-1])
        step = np.where(matched[pair] & matched[pair + 1], slots.position[pair + 1] - slots.position[pair], 0)
        step = np.where(_is_listed(candidates, slots.token[pair], slots.token[pair + 1]), np.sign(step), step)
        pair_idf = (idf[pair] + idf[pair + 1]) / 2
        columns |= _coverage("bigram.", slots.owner[pair], step == 1, pair_idf, size)
        columns |= _coverage("bigram.unordered_", slots.owner[pair], abs(step) == 1, pair_idf, size)
    if soft := [family for family in LIKENESS if family in families]:
        slot, token = _stand_ins(candidates, slots)
        pairs, pair = np.unique(slots.term[slot] << 32 | token, return_inverse=True)
        for family in soft:
            likeness = LIKENESS[family](candidates, pairs >> 32, pairs & 0xFFFFFFFF)[pair]
            credit = np.maximum(matched, highest(slot, likeness, len(matched)))
            columns |= _coverage(f"{family}.", slots.owner, credit, idf, size)
    cluster = owners(members.starts)
    return Table(len(candidates), {name: highest(cluster, values, len(candidates)) for name, values in columns.items()})


def _is_listed(candidates: Candidates, one: Array, other: Array) -> Array:
    """Whether what lies between two tokens starts or ends with "and", "or" or a slash."""
    link = np.append(candidates.batch.tokens.link, 0)
    return (link[np.maximum(one, other) - 1] > LINKS[","]) | (link[np.minimum(one, other) + 1] > LINKS[","])


def _coverage(prefix: str, owner: Array, credit: Array, idf: Array, size: int) -> dict[str, Array]:
    """How many of each description's items are matched, and what share; plain and weighted by IDF."""
    count, weighted = np.bincount(owner, credit, size), np.bincount(owner, credit * idf, size)
    return {
        f"{prefix}count": count,
        f"{prefix}share": count / np.bincount(owner, minlength=size).clip(min=1),
        f"{prefix}idf": weighted,
        f"{prefix}idf_share": weighted / np.bincount(owner, idf, size).clip(min=1e-9),
    }


def _stand_ins(candidates: Candidates, slots: Slots) -> tuple[Array, Array]:
    """Each missing word with each unmatched token near its alignment.

    The paper looks through the whole sentence, where a like word is mostly part of another mention.
    """
    members, content = candidates.members, candidates.batch.content
    found = slots.where(slots.position >= 0)
    exact = sums(found.owner, 1 << found.position, len(members.mask))
    left, right = bit_ends(members.mask)
    missing = np.flatnonzero(slots.position < 0)
    member = slots.owner[missing]
    base, end = content.starts[members.passage[member]], content.starts[members.passage[member] + 1]
    at, position = ranges(
        (left[member] - _NEARBY_WORDS).clip(min=0), np.minimum(right[member] + _NEARBY_WORDS + 1, end - base)
    )
    free = exact[member[at]] >> position & 1 == 0
    return missing[at[free]], content.token[(base[at] + position)[free]]


def trigram_likeness(candidates: Candidates, terms: Array, tokens: Array) -> Array:
    """The share of each term's character trigrams that its token has."""
    (one, i), (other, j) = _distinct(terms), _distinct(tokens)
    stems = candidates.index.stem_array[one], candidates.batch.stems[other]
    return _shared_trigrams(_trigrams(stems[0]), i, _trigrams(stems[1]), j)


def _distinct(numbers: Array) -> tuple[Array, Array]:
    """As `np.unique` with its inverse, without sorting."""
    held = np.bincount(numbers) > 0
    return np.flatnonzero(held), (np.cumsum(held) - 1)[numbers]


def _trigrams(stems: Array) -> Array:
    """(stems, letters): each letter with its neighbours as one number, and zeros after the last."""
    letters = stems.astype(f"U{_LETTERS}").view(np.uint32).reshape(-1, _LETTERS)
    padded = np.pad(letters, ((0, 0), (1, 2))).astype(np.int64)
    return (padded[:, :-2] << 42 | padded[:, 1:-1] << 21 | padded[:, 2:]) * (padded[:, 1:-1] > 0)


@kernel
def _shared_trigrams(terms: Array, term: Array, words: Array, word: Array) -> Array:
    shares = np.zeros(len(term))
    for at in range(len(term)):
        one, other = np.uint64(term[at]), np.uint64(word[at])
        shared = size = 0
        while terms[one, size]:
            held = False
            for letter in range(_LETTERS):
                held |= words[other, letter] == terms[one, size]
            shared, size = shared + held, size + 1
        shares[at] = shared / size
    return shares


def edit_likeness(candidates: Candidates, terms: Array, tokens: Array) -> Array:
    """One less the edit distance over the longer word's length."""
    stems = candidates.index.stem_array[terms].tolist(), candidates.batch.stems[tokens].tolist()
    return np.asarray(process.cpdist(*stems, scorer=Levenshtein.normalized_similarity))


def synonym_likeness(candidates: Candidates, terms: Array, tokens: Array) -> Array:
    """Nearer to 1 the more concepts use the two words for each other."""
    support = synonym_support(candidates.index, terms, candidates.batch.tokens.term[tokens])
    return support / (support + 2)


def synonym_support(index: Index, terms: Array, others: Array) -> Array:
    keys = np.where(others >= 0, terms * len(index.stems) + others, -1)
    return look_up(index.statistics.synonym_keys, index.statistics.synonym_support, keys)


LIKENESS: dict[str, Callable[[Candidates, Array, Array], Array]] = {
    "trigram": trigram_likeness,
    "edit": edit_likeness,
    "synonym": synonym_likeness,
}
