from itertools import repeat

import pytest

import shallowcode
from shallowcode import Label, Note, ShallowcodeError


def test_every_public_name_can_be_imported_and_no_other():
    assert [getattr(shallowcode, name).__name__ for name in shallowcode.__all__] == shallowcode.__all__
    assert not hasattr(shallowcode, "read_sources")


def test_a_coder_takes_texts_and_notes_lazily(toy_model):
    coder = shallowcode.load(toy_model)
    coded = coder.code(Note("n1", "She has gout.", meta={"ward": "A"}))
    assert (coded.id, coded.meta, coded.codes[0].code) == ("n1", {"ward": "A"}, "G1")
    first = next(coder.pipe(repeat("She has gout.")))
    assert (first.id, first.codes) == ("1", coded.codes)


@pytest.mark.parametrize("options", [{"setting": "home"}, {"retriever": "grep"}, {"threshold": -0.1}, {"top": 0}])
def test_a_wrong_option_is_named(toy_model, options):
    with pytest.raises(ShallowcodeError, match=next(iter(options))):
        shallowcode.load(toy_model, **options)


def test_evaluate_takes_paths_and_notes_together(toy_model, corpus, make_notes):
    scores = shallowcode.evaluate([corpus, *make_notes(5, seed=1)], model=toy_model)
    assert (scores["notes"], scores["mentions"]["gold"]) == (65, 195) and scores["mentions"]["f1"] > 0.9


def test_evaluate_checks_the_offsets_of_notes_made_in_python(toy_model):
    with pytest.raises(ShallowcodeError, match="note n1: the offsets 0-9"):
        shallowcode.evaluate([Note("n1", "Gout", facts=(Label(code="G1", spans=((0, 9),)),))], model=toy_model)


def test_top_changes_the_chosen_codes_but_not_the_ranking(toy_model, make_notes):
    notes = make_notes(6, seed=1)
    usual, cut = (shallowcode.evaluate(notes, model=toy_model, top=top)["note_level"] for top in (None, 1))
    assert (usual["micro_f1"], cut["micro_f1"], cut["map"]) == (1, 0.5, usual["map"])


def test_evaluate_uses_a_lexicon(toy_model, tmp_path):
    (lexicon := tmp_path / "ours.csv").write_text("code,name\nG1,podagra\n")
    notes = [Note("n1", "She has podagra.", codes=(Label(code="G1"),))]
    assert [shallowcode.evaluate(notes, model=toy_model, lexicon=x)["codes"]["f1"] for x in (None, lexicon)] == [0, 1]


@pytest.mark.parametrize(
    ("place", "recall"), [({"spans": ((8, 12),)}, 1), ({"sentence": (0, 13)}, 1), ({"sentence": (14, 29)}, 0)]
)
def test_stages_count_a_code_as_retrieved_in_its_own_sentence_only(toy_model, place, recall):
    note = Note("n1", "She has gout. He lives alone.", facts=(Label(code="G1", **place),))
    stages = shallowcode.evaluate([note], model=toy_model, stages=True)["stages"]
    names = ("search", "inclusion_reranking", "redundancy_penalty", "as_coded")
    assert stages["retrieval_recall"] == dict.fromkeys(names, recall)


def test_the_last_stage_is_what_the_coder_does(toy_model, make_notes):
    scores = shallowcode.evaluate(make_notes(8, seed=1), model=toy_model, stages=True)
    stages = scores["stages"]["concepts_f1"]
    assert stages["match_classifier"] <= stages["overlap_classifier"]
    assert stages["rejection_rules"] == scores["concepts"]["f1"]


def test_a_code_of_two_systems_is_ambiguous(tmp_path):
    for name in ("one", "other"):
        (tmp_path / f"{name}.obo").write_text("data-version: 1\n[Term]\nid: T:1\nname: gout\n")
    with pytest.raises(ShallowcodeError, match="t:1 may be one T:1 or other T:1"):
        shallowcode.show_concept("t:1", kb=[tmp_path / "one.obo", tmp_path / "other.obo"])
