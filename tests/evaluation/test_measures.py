import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from shallowcode import Code, CodedNote, Fact, Label, Note
from shallowcode.evaluation.items import Pair, Spelling
from shallowcode.evaluation.measures import interval, measures
from shallowcode.evaluation.mistakes import commonest_mistakes
from shallowcode.evaluation.note_level import calibration_error, note_level, rankings_of
from shallowcode.terminology.concepts import Concept, Terminology

TEXT = "Pain in hip and knee. No gout."
TOY = Terminology([Concept(code="D1", system="toy", name="gout", aliases=("100",))], {"toy": "1"})
SPELLING = Spelling(TOY)


def label(code, *spans, **fields):
    return Label(code=code, spans=spans, **fields)


def fact(code, *spans, status="present"):
    place = {"spans": spans, "sentence": (0, 21) if spans[0][0] < 21 else (22, 30), "section": None}
    return Fact(code=code, system="toy", name="", type="", text="", score=1, status=status, **place)


def pair(found=(), scores=None, **labels):
    """Codes that score at least a half are the chosen ones."""
    codes = [Code(code=code, system="toy", name="", score=s, evidence=()) for code, s in (scores or {}).items()]
    ranked = CodedNote(id="n", meta={}, model=None, facts=found, codes=sorted(codes, key=lambda code: -code.score))
    return Pair(Note("n", TEXT, **labels), replace(ranked, codes=[c for c in codes if c.score >= 0.5]), ranked)


def figures(precision, recall, f1, gold):
    return pytest.approx({"precision": precision, "recall": recall, "f1": f1, "gold": gold}, abs=1e-4)


def level(*pairs, seen=frozenset()):
    return note_level(rankings_of(pairs, SPELLING), seen)


def test_concepts_mentions_and_split_mentions():
    wanted = [label("A", (0, 11)), label("B", (16, 20), (0, 7)), label("C", (0, 4), (8, 11)), label("D", (25, 29))]
    found = [fact("A", (0, 4), (5, 11)), fact("B", (0, 4), (16, 20)), fact("C", (0, 11))]
    scores = measures([pair(found, facts=wanted), pair(found[:2], facts=()), pair(found)], SPELLING)
    assert scores["concepts"] == figures(3 / 5, 3 / 4, 6 / 9, 4)
    assert scores["mentions"] == figures(1 / 5, 1 / 4, 2 / 9, 4)
    assert (scores["discontinuous"], scores["discontinuous_recall"]) == (figures(0, 0, 0, 2), 0.5)
    assert "codes" not in scores


def test_codes_and_categories_ignore_spelling_and_procedures():
    wanted = [label("i4891"), label("E11.9"), label("J45.909"), label("0DTJ4ZZ", system="icd10pcs")]
    scores = measures([pair(scores={"I48.91": 0.9, "E11.65": 0.8, "J45.909": 0.2}, codes=wanted)], SPELLING)
    assert scores["codes"] == figures(1 / 2, 1 / 3, 2 / 5, 3)
    assert scores["categories"] == figures(1, 2 / 3, 4 / 5, 3)


def test_sentence_labels_give_concepts_but_no_mentions():
    scores = measures([pair([fact("A", (0, 4))], facts=[label("A", sentence=(0, 21))])], SPELLING)
    assert scores["concepts"]["f1"] == 1 and "mentions" not in scores


@pytest.mark.parametrize(("labelled", "precision"), [(None, 0.5), ([(0, 21)], 1), ([(0, 27)], 1)])
def test_only_labelled_stretches_are_scored(labelled, precision):
    own = pair([fact("A", (0, 4)), fact("D", (25, 29))], facts=[label("A", (0, 4))], labelled=labelled)
    assert measures([own], SPELLING)["mentions"]["precision"] == precision
    assert len(rankings_of([own], SPELLING)) == (labelled is None)


@pytest.mark.parametrize(
    ("status", "meta", "f1"), [(None, {}, 1), ("absent", {}, 1), ("present", {}, 0), (None, {"present_only": True}, 0)]
)
def test_absence_counts_as_the_corpus_labels_it(status, meta, f1):
    own = pair([fact("D", (25, 29), status="absent")], facts=[label("D", (25, 29), status=status)], meta=meta)
    assert measures([own], SPELLING)["mentions"]["f1"] == f1


@pytest.mark.parametrize(("system", "f1"), [("medic", 1), ("toy", 0)])
def test_alternative_ids_count_as_equal_in_medic_only(system, f1):
    spelling = Spelling(Terminology([replace(TOY.concepts[0], system=system)], {system: "1"}))
    own = pair([fact("D1", (25, 29))], facts=[label("OMIM:100", (25, 29))])
    assert measures([own], spelling)["concepts"]["f1"] == f1


def test_the_interval_is_the_binomial_one_and_repeats():
    compared = [({"A"}, {"A"})] * 200 + [({"A"}, {"B"})] * 200
    assert interval(compared) == pytest.approx([0.5 - 0.049, 0.5 + 0.049], abs=0.006)
    assert interval(compared) == interval(compared)


def test_note_level_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.random((40, 6)) < 0.4
    truth[range(40), random.integers(6, size=40)] = True
    scores = 0.7 * random.random(truth.shape) + 0.3 * truth
    codes, chosen = np.array(list("ABCDEF")), scores >= 0.5
    rows = zip(truth, scores, strict=True)
    found = level(*(pair(scores=dict(zip(codes, s, strict=True)), codes=list(map(label, codes[t]))) for t, s in rows))
    precision, recall, macro, _ = metrics.precision_recall_fscore_support(truth, chosen, average="macro")
    expected = {
        "micro_f1": metrics.f1_score(truth, chosen, average="micro"),
        "macro_f1_per_code": macro,
        "macro_f1_harmonic": 2 * precision * recall / (precision + recall),
        "map": metrics.average_precision_score(truth, scores, average="samples"),
        "auc": metrics.roc_auc_score(truth, scores, average="micro"),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_note_level_measures_with_codes_that_were_never_offered():
    found = level(
        pair(scores={"A": 0.95, "X": 0.65, "B": 0.25}, codes=[label("A"), label("B"), label("C")]),
        pair(scores={"X": 0.15}, codes=[label("A")]),
        seen={"A", "X"},
    )
    assert found["precision_at"] == pytest.approx({"1": 1 / 2, "5": 1 / 5, "8": 1 / 8, "15": 1 / 15}, abs=1e-4)
    assert found["map"] == pytest.approx((1 + 2 / 3) / 3 / 2, abs=1e-4)
    assert found["auc"] == metrics.roc_auc_score([1, 1, 1, 0, 1, 0, 0, 0], [0.95, 0.25, 0, 0.65, 0, 0, 0, 0.15])
    assert found["macro_f1_per_code"] == pytest.approx(2 / 3 / 3, abs=1e-4)
    assert found["calibration_error"] == pytest.approx((0.05 + 0.65 + 0.75 + 0.15) / 4)
    assert found["calibration_error_chosen"] == pytest.approx((0.05 + 0.65) / 2)
    assert (found["seen"], found["unseen"]) == (figures(1 / 2, 1 / 2, 1 / 2, 2), figures(0, 0, 0, 2))


def test_calibration_errors_cancel_within_a_bin_only():
    scores, right = np.array([0.5, 0.5, 0.9, 1.0]), np.array([True, False, True, False])
    assert calibration_error(scores, right) == pytest.approx(0.9 / 4)


def test_without_note_labels_the_present_facts_stand_in():
    facts = [label("A", (0, 4)), label("D", (25, 29), status="absent")]
    assert rankings_of([pair(facts=facts)], SPELLING)[0].wanted == {"A"}
    assert [own.wanted for own in rankings_of([pair(facts=facts), pair(codes=[label("B")])], SPELLING)] == [{"B"}]


@pytest.mark.parametrize(
    ("scores", "warning"),
    [
        ({"A": 0.7, "B": 0.7}, "All scores are the same"),
        ({"A": 0.7, "B": math.nan}, "Some scores are NaN"),
        ({}, "No code was found, or all scores are NaN"),
        ({"A": 0.7, "B": 0.6}, ""),
    ],
)
def test_constant_or_nan_scores_get_a_warning(caplog, scores, warning):
    level(pair(scores=scores, codes=[label("A")]))
    assert caplog.messages == ([f"{warning}, so ranking and calibration measures mean nothing"] if warning else [])


def test_the_commonest_mistakes_come_first_with_their_sentences():
    pairs = [
        pair([fact("X", (0, 4))], {"X": 0.9}, facts=[label("d1", (25, 29))]),
        pair(facts=[label("A", (0, 4)), label("D1", (25, 29))]),
    ]
    found = commonest_mistakes(rankings_of(pairs, SPELLING), SPELLING, TOY)
    summary = {k: [(m["code"], m["name"], m["count"], m["examples"][0]["sentence"]) for m in found[k]] for k in found}
    assert summary == {
        "missed": [("D1", "gout", 2, "No gout."), ("A", None, 1, "Pain in hip and knee.")],
        "false": [("X", None, 1, "Pain in hip and knee.")],
    }


def test_procedures_are_scored_apart_and_by_prefix():
    def scored(wanted, found):
        codes = [Code(code=code, system="icd10pcs", name="", score=1, evidence=()) for code in found]
        result = CodedNote(
            id="n", meta={}, model=None, codes=[*codes, Code(**vars(codes[0]) | {"system": "toy", "code": "D1"})]
        )
        labels = [Label(code="D1"), *(Label(code=code, system="icd10pcs") for code in wanted)]
        return measures([Pair(Note("n", TEXT, codes=labels), result, result)], SPELLING)

    scores = scored(["0dtj", "0FT40ZZ", "BW0"], ["0DTJ4ZZ", "0FT44ZZ", "BW03ZZZ", "0BH17EZ"])
    assert scores["codes"] == figures(1, 1, 1, 1)
    assert scores["procedures"] == figures(2 / 4, 2 / 3, 4 / 7, 3)
    assert scores["procedures_as_labelled"] == figures(2 / 4, 2 / 3, 4 / 7, 3)
    assert scored(["0FT40ZZ"], ["0FT44ZZ"])["procedures_as_labelled"]["f1"] == 0
