import json

import pytest


@pytest.fixture
def notes(write_jsonl):
    """The model finds gout and asthma: one label of three is hit, and one finding is false."""
    facts = [{"code": "g1", "spans": [[8, 12]]}, {"code": "A1", "spans": [[29, 34]]}]
    return write_jsonl(
        {"id": "[red]a", "text": "She has gout. He lives quite alone.", "facts": facts},
        {"id": "b", "text": "She has asthma.", "facts": [{"code": "Z9", "spans": [[8, 14]]}]},
        {"id": "unlabelled", "text": "She has anemia."},
    )


def test_json_holds_the_scores_and_nothing_else(run, notes, toy_model):
    status, out, err = run("evaluate", notes, "--model", toy_model, "--json")
    scores = json.loads(out)
    assert (status, scores["notes"], scores["notes_missing"], scores["unknown_labels"]) == (0, 2, 0, 1)
    assert scores["concepts"] == scores["mentions"] == {"precision": 0.5, "recall": 0.3333, "f1": 0.4, "gold": 3}
    assert "1 of 3 labels" in err and "stages" not in scores


def test_the_tables_show_scores_stages_and_mistakes(run, notes, toy_model):
    lines = run("evaluate", notes, "--model", toy_model, "--stages").lines
    assert {
        "concepts 50.0 33.3 40.0 0.0 to 66.7 3",
        "micro F1 40.0",
        "Retrieval (table 2) Recall",
        "as coded 50.0",
        "rejection rules 50.0",
        "A1 anemia 1 [red]a: He lives quite alone.",
        "Z9 not in the knowledge base 1 b: She has asthma.",
        "L1 asthma 1 b: She has asthma.",
    } <= set(lines)


def test_a_refused_note_counts_as_missed_and_exits_with_1(run, write_jsonl, toy_model):
    notes = write_jsonl({"id": "huge", "text": "x" * 2_000_001, "codes": ["G1"]})
    status, out, err = run("evaluate", notes, "--model", toy_model, "--stages", "--json")
    assert (status, json.loads(out)["notes_missing"], json.loads(out)["codes"]["recall"]) == (1, 1, 0)
    assert "note huge" in err


def test_notes_without_labels_are_refused(run, write_jsonl, toy_model):
    result = run("evaluate", write_jsonl({"text": "Gout."}), "--model", toy_model)
    assert result == (2, "", "shallowcode: notes.jsonl: holds no labels\n")
