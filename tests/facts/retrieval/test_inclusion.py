import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.facts.retrieval.inclusion import Ranking, cut, retrieve
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.windows import ArrayRetriever, list_queries, window_queries, word_queries

sentences = st.lists(st.sampled_from([*(f"w{n}" for n in range(30)), "zz", "and"]), min_size=1, max_size=20)
rankings = st.builds(Ranking, st.booleans(), st.booleans(), st.sampled_from([0.1, 0.5]), st.sampled_from([1, 2, 10]))


def retrieved(index, texts, ranking=None):
    return retrieve(Encoder(index).encode(texts).content, index, ArrayRetriever(index), ranking)


def plain_rerank(index, text, ranking):
    """(rank, description, inclusion) for a text of one passage."""
    content, recipe, descriptions = Encoder(index).encode([text]).content, index.recipe, index.descriptions
    worth = defaultdict(float)
    for term, share in zip(content.stand_in.ravel(), content.worth.ravel(), strict=True):
        worth[term] = max(worth[term], share)
    worth.update(dict.fromkeys(content.term, 1))

    def terms(description):
        words = slice(*descriptions.starts[description : description + 2])
        return dict(zip(descriptions.term[words].tolist(), index.statistics.weight[words].tolist(), strict=True))

    best = {}
    limits = (recipe.hits_per_window, recipe.hits_per_word, recipe.hits_per_list)
    for kind, limit in zip((window_queries, word_queries, list_queries), limits, strict=True):
        asked = kind(content)
        hits = ArrayRetriever(index).search(asked.terms[asked.query], limit)
        for description, score in zip(hits.description.ravel().tolist(), hits.score.ravel().tolist(), strict=True):
            if description >= 0:
                best[description] = max(best.get(description, 0), score)
    inclusion = {d: round(sum(weight * worth[term] for term, weight in terms(d).items()) * 1e5) / 1e5 for d in best}

    by_code = defaultdict(list)
    for description in sorted(best, key=lambda d: -best[d]):
        if inclusion[description] >= ranking.least_inclusion:
            by_code[descriptions.concept[description]].append(description)
    seen, scored = Counter(), []
    for hits in by_code.values():
        kept = hits[: ranking.descriptions_per_code]
        leader = max(kept, key=inclusion.get)
        penalised = sum(weight * worth[term] / (1 + math.log1p(seen[term])) for term, weight in terms(leader).items())
        seen.update(list(terms(leader)))
        scored.append((penalised if ranking.redundancy_penalty else inclusion[leader], kept))
    if ranking.by_inclusion:
        scored.sort(key=lambda code: -code[0])
    top = scored[: max(25, min(3 * len(content.term), 50))]
    return [(rank, d, inclusion[d]) for rank, (_, kept) in enumerate(top) for d in kept]


@given(st.lists(sentences, min_size=1, max_size=3), rankings)
def test_a_batch_is_reranked_as_each_sentence_alone_in_plain_python(index, batch, ranking):
    texts = [" ".join(["w9", *words]) for words in batch]
    wanted = [(at, *row) for at, text in enumerate(texts) for row in plain_rerank(index, text, ranking)]
    assert list(zip(*(column.tolist() for column in retrieved(index, texts, ranking)[:4]), strict=True)) == wanted


def test_equation_1(catalogue_of):
    index = Index.of(catalogue_of([["knee pain", "sore knee"], ["hip pain"], ["gout"]]))
    found = retrieved(index, ["knee"])
    knee, pain, sore = math.log(5 / 2.5), math.log(5 / 2.5) / 2, math.log(5 / 1.5) / 2
    assert {index.texts[d]: score for d, score in zip(found.description, found.inclusion, strict=True)} == (
        pytest.approx({"knee pain": knee / (knee + pain), "sore knee": knee / (knee + sore)}, abs=1e-5)
    )


@pytest.mark.parametrize(("length", "codes"), [(5, 25), (8, 25), (9, 27), (16, 48), (17, 50), (30, 50)])
def test_equation_2(index, words, length, codes):
    assert cut(length) == len(set(retrieved(index, [" ".join(words[:length])]).rank)) == codes


def test_a_code_keeps_ten_descriptions(catalogue_of, words):
    index = Index.of(catalogue_of([[f"gout {word}" for word in words[:15]]]))
    assert len(retrieved(index, [" ".join(["gout", *words[:15]])]).description) == 10


def test_a_mention_that_is_held_out_is_not_found(catalogue_of):
    catalogue = catalogue_of([["atrial fibrillation"], ["gout"]], [Mention(0, "afib"), Mention(1, "podagra")])
    for keep, wanted in (([True, True], {"afib", "podagra"}), ([False, True], {"podagra"})):
        index = Index.of(catalogue, keep=np.array(keep))
        assert {index.texts[d] for d in retrieved(index, ["afib podagra"]).description} == wanted
