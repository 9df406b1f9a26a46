"""The weights, priors and synonyms that follow from a set of descriptions.

Training computes them once a fold, without that fold's mentions, so that no sentence meets anything
that came from its own note.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.catalogue import MENTION, Catalogue
from shallowcode.facts.retrieval.lucene import Postings
from shallowcode.learn.arrays import Array, offsets, owners, stable_hash


class Statistics(NamedTuple):
    # By term
    idf: Array
    # By length of description: the reciprocal of BM25's length normalisation
    length_factor: Array
    # By word of a description: TF(w, f) * IDF(w) of equation 1, as a share of the description's sum
    weight: Array
    # By description: notes that used it, its share of those that used its words, and concepts with its words
    mentions: Array
    mention_share: Array
    ambiguity: Array
    # By concept
    concept_mentions: Array
    concept_descriptions: Array
    # Sorted keys `concept * terms + term`, and TF(w, f)
    usage_keys: Array
    usage: Array
    # Sorted keys `term * terms + term`, and in how many concepts the two replace each other
    synonym_keys: Array
    synonym_support: Array


def compute(catalogue: Catalogue, mentioned: Array) -> tuple[Postings, Statistics]:
    """What the index would hold if only the descriptions in `mentioned` had come from training notes."""
    descriptions, recipe = catalogue.descriptions, catalogue.recipe
    terms, concepts = len(catalogue.stems), len(catalogue.terminology.concepts)
    mentions = np.bincount(mentioned[mentioned >= 0], minlength=len(descriptions.concept))
    alive = (descriptions.source != MENTION) | (mentions > 0)

    kept = alive[catalogue.postings.descriptions]
    frequency = np.bincount(owners(catalogue.postings.starts)[kept], minlength=terms)
    postings = Postings(offsets(frequency), catalogue.postings.descriptions[kept])

    # In single precision and in Lucene's order of operations, so that ties fall the same way.
    idf = np.log(1 + (alive.sum() - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)
    lengths = np.diff(descriptions.starts)
    k1, b, mean_length = map(np.float32, (recipe.k1, recipe.b, kept.sum() / max(1, alive.sum())))
    length_factor = 1 / (k1 * ((1 - b) + b * np.arange(1, lengths.max() + 1, dtype=np.float32) / mean_length))

    description = owners(descriptions.starts)
    concept = descriptions.concept[description].astype(np.int64)
    concept_descriptions = np.bincount(descriptions.concept[alive], minlength=concepts)
    usage_keys, pair = np.unique(concept * terms + descriptions.term, return_inverse=True)
    usage = np.bincount(pair, alive[description]) / concept_descriptions[usage_keys // terms].clip(min=1)
    weight = usage[pair] * idf[descriptions.term]
    weight /= np.bincount(description, weight)[description].clip(min=1e-12)

    hashes = np.array([stable_hash(stem) for stem in catalogue.stems], np.int64)[descriptions.term]
    word_sets = np.add.reduceat(hashes, descriptions.starts[:-1])
    word_set = np.unique(word_sets, return_inverse=True)[1]
    senses = np.unique((word_set * concepts + descriptions.concept)[alive])
    sense = np.unique(word_set * concepts + descriptions.concept, return_inverse=True)[1]
    uses = np.bincount(word_set, mentions)[word_set]

    several = (alive & (lengths > 1))[description]
    rest = word_sets[description] - hashes
    synonym_keys, support = _mine_synonyms(concept[several], rest[several], descriptions.term[several], terms)
    return postings, Statistics(
        idf=idf,
        length_factor=length_factor,
        weight=weight.astype(np.float32),
        mentions=np.bincount(sense, mentions)[sense].astype(np.float32),
        mention_share=np.where(uses > 0, np.bincount(sense, mentions)[sense] / uses.clip(min=1), np.nan).astype("f4"),
        ambiguity=np.bincount(senses // concepts, minlength=word_set.max() + 1)[word_set].astype(np.int32),
        concept_mentions=np.bincount(descriptions.concept, mentions, minlength=concepts).astype(np.float32),
        concept_descriptions=concept_descriptions.astype(np.int32),
        usage_keys=usage_keys,
        usage=usage.astype(np.float32),
        synonym_keys=synonym_keys,
        synonym_support=support.astype(np.int32),
    )


_MAX_ALTERNATIVES = 8


def _mine_synonyms(concept: Array, rest: Array, term: Array, terms: int) -> tuple[Array, Array]:
    """Footnote 8: two words are synonyms where two descriptions of a concept differ in just those.

    Their support is scaled down by how often they tell two concepts apart, as "anterior" and "posterior" do.
    """
    from scipy.sparse import csr_array

    order = np.lexsort((term, rest, concept))
    concept, rest, term = concept[order], rest[order], term[order].astype(np.int64)
    found = []
    for step in range(1, _MAX_ALTERNATIVES):
        a, b = slice(None, -step), slice(step, None)
        same = (concept[a] == concept[b]) & (rest[a] == rest[b]) & (term[a] != term[b])
        for one, other in ((a, b), (b, a)):
            found.append(np.stack([(term[one] * terms + term[other])[same], concept[a][same]], axis=1))
    keys, support = np.unique(np.unique(np.concatenate(found), axis=0)[:, 0], return_counts=True)
    if not len(keys):
        return keys, support
    frames, frame = np.unique(rest, return_inverse=True)
    fills = csr_array((np.ones(len(term), bool), (term, frame)), shape=(terms, len(frames))).astype(np.int32)
    exchanged = np.asarray((fills @ fills.T)[keys // terms, keys % terms])
    support = np.rint(support * np.minimum(1, support / exchanged))
    return keys[support > 0], support[support > 0]
