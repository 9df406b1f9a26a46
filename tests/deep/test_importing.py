import json
import re
import shutil
from fractions import Fraction

import pytest
import torch
import transformers
from safetensors.torch import save_file

import shallowcode
from shallowcode.deep import importing
from shallowcode.terminology.concepts import Concept, Terminology

TEXTS = ["She has TYPE 2 zebra, 10 20 mg\r\n(b12) & well-known otter. " * 12, "3 days of otter, 5 10"]
ICD9 = [("icd9proc", "14"), ("icd9cm", "401.9"), ("icd9cm", "V58.61")]
ICD10 = [("icd10cm", "I10"), ("icd10pcs", "5A1955Z"), ("icd10cm", "E11.9")]


@pytest.fixture(autouse=True)
def few_names(monkeypatch):
    concepts = [Concept(code="I10", system="icd10cm", name="Hypertension")]
    monkeypatch.setattr(importing, "read_sources", lambda _: Terminology(concepts, {}))


class Published(torch.nn.Module):
    """The published forward pass, over one note."""

    def __init__(self, folder, kind):
        super().__init__()
        torch.manual_seed(1)
        self.tokenizer, self.kind = transformers.AutoTokenizer.from_pretrained(folder), kind
        config = transformers.AutoConfig.from_pretrained(folder, initializer_range=0.5)
        self.add_module(kind, transformers.AutoModel.from_config(config, add_pooling_layer=False))
        self.first_linear, self.second_linear = torch.nn.Linear(16, 16, bias=False), torch.nn.Linear(16, 3, bias=False)
        self.third_linear = torch.nn.Linear(16, 3)
        self.eval()

    def forward(self, text, *, mask_padding=0, split=False, size=128, most=None):
        ids = self.tokenizer(text, truncation=bool(most), max_length=most).input_ids
        missing = -len(ids) % size
        mask = torch.tensor([1] * len(ids) + [mask_padding] * missing).view(-1, size)
        ids = torch.tensor(ids + [self.tokenizer.pad_token_id] * missing).view(-1, size)
        hidden = getattr(self, self.kind)(ids, attention_mask=mask).last_hidden_state
        odds = []
        for states in hidden if split else [hidden.flatten(0, 1)]:
            weights = self.second_linear(torch.tanh(self.first_linear(states))).softmax(dim=0)
            odds.append((self.third_linear.weight * (weights.T @ states)).sum(dim=1) + self.third_linear.bias)
        self.best_segments = torch.stack(odds).argmax(dim=0).tolist()
        return torch.stack(odds).amax(dim=0).sigmoid().tolist()


def scores_of(folder, keys, texts=TEXTS):
    """The texts are coded in one batch, whose padding must change nothing."""
    found = []
    for text, coded in zip(texts, shallowcode.load(folder, threshold=0).pipe(texts), strict=True):
        assert all(text[slice(*words.spans[0])] == words.text for code in coded.codes for words in code.evidence)
        scores = {(code.system, code.code): code.score for code in coded.codes}
        found.append(pytest.approx([scores[key] for key in keys], abs=1e-4))
    return found


def cleaned_2018(text):
    return " ".join(word.lower() for word in re.findall(r"\w+", text) if not word.isnumeric())


def cleaned_2023(text):
    return re.sub(r"(\s\d+)+\s", " ", re.sub("[^a-z0-9]+", " ", text.lower())).strip()


@pytest.fixture
def huang(tmp_path, encoders):
    """Writes a checkpoint to `given`."""

    def write(kind="bert", file="pytorch_model.bin", **config):
        model = Published(encoders(kind), kind)
        folder = shutil.copytree(encoders(kind), tmp_path / "given", ignore=shutil.ignore_patterns("model.*"))
        (torch.save if file.endswith("bin") else save_file)(model.state_dict(), folder / file)
        (folder / "ALL_CODES.txt").write_bytes(b"V58.61\r\n401.9\r\n14.\r\n")
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | config))
        return model

    return write


@pytest.mark.parametrize(("kind", "file"), [("roberta", "pytorch_model.bin"), ("bert", "model.safetensors")])
def test_the_layout_of_huang_et_al(run, tmp_path, huang, kind, file):
    model, texts = huang(kind, file, model_mode="laat"), [*TEXTS, "zebra " * 3100]
    status, _, err = run("deep", "import", "given", "--threshold", 0.3, "--out", "model")
    assert (status, err) == (0, "")
    assert scores_of("model", ICD9, texts) == [model(cleaned_2018(text), most=3072) for text in texts]
    assert json.loads((tmp_path / "model/manifest.json").read_text())["threshold"] == 0.3


@pytest.mark.parametrize(("config", "options"), [({"model_mode": "laat-split"}, ()), ({}, ("--mode", "laat-split"))])
def test_laat_split_takes_the_best_segment(run, huang, config, options):
    model = huang(**config)
    assert run("deep", "import", "given", *options, "--out", "model")[0] == 0
    assert scores_of("model", ICD9) == [model(cleaned_2018(text), split=True) for text in TEXTS]
    assert scores_of("model", ICD9)[0] != model(cleaned_2018(TEXTS[0]))


def test_the_evidence_of_laat_split_lies_in_the_best_segment(run, huang):
    model, words = huang(model_mode="laat-split"), ["zebra"] * 15 + ["otter"] * 16 + ["clear"] * 15
    assert run("deep", "import", "given", "--segment", 16, "--out", "model")[0] == 0
    text = " ".join(words)
    assert scores_of("model", ICD9, [text]) == [model(text, split=True, size=16)]
    codes = {(code.system, code.code): code for code in shallowcode.load("model", threshold=0).code(text).codes}
    attended = [{word for phrase in codes[key].evidence for word in phrase.text.split()} for key in ICD9]
    assert attended == [{("zebra", "otter", "clear")[at]} for at in model.best_segments]


def test_a_checkpoint_without_a_mode_is_said_to_be_taken_as_laat(run, huang):
    model = huang()
    status, _, err = run("deep", "import", "given", "--max-tokens", 50, "--out", "model")
    assert (status, "see --mode" in err) == (0, True)
    assert scores_of("model", ICD9) == [model(cleaned_2018(text), most=50) for text in TEXTS]


def test_the_documented_command_imports(run, tmp_path, huang, encoders, examples):
    model = huang("roberta", model_mode="laat")
    (tmp_path / "given/ALL_CODES.txt").rename(tmp_path / "ALL_CODES.txt")
    (tmp_path / "given").rename(tmp_path / "CHECKPOINT")
    shutil.copytree(encoders("roberta"), tmp_path / "RoBERTa-base-PM-M3-Voc")
    assert run(*examples[-1])[0] == 0
    assert scores_of("imported", ICD9) == [model(cleaned_2018(text)) for text in TEXTS]


def test_other_modes_and_encoders_are_refused(run, tmp_path, huang):
    huang(model_mode="laat-mean")
    torch.save({"roberta.x": torch.ones(1), "classifier.bias": torch.ones(3)}, tmp_path / "cls.bin")
    torch.save({"longformer.x": torch.ones(1), "third_linear.bias": torch.ones(3)}, tmp_path / "long.bin")
    for message, *arguments in (
        ("its mode is laat-mean", "given"),
        ("its mode is cls-max", "given", "--mode", "cls-max"),
        ("cls-sum or cls-max", "cls.bin"),
        ("Longformer", "long.bin"),
        ("--segment is at least 8", "given", "--segment", 0),
    ):
        status, _, err = run("deep", "import", *arguments, "--out", "model")
        assert (status, message in err, (tmp_path / "model").exists()) == (2, True, False), err


@pytest.fixture
def edin(tmp_path, encoders):
    model = Published(encoders("roberta"), "roberta")
    state = {key if key.startswith("roberta") else f"attention.{key}": own for key, own in model.state_dict().items()}
    state["roberta.embeddings.position_ids"] = torch.arange(130)[None]
    content = {"model": state, "optimizer": {"state": {}}, "epoch": 3, "db": torch.tensor(0.35)}
    torch.save(content, tmp_path / "best_model.pt")
    (tmp_path / "target2index.json").write_text(json.dumps({"E11.9": 2, "I10.": 0, "5A1955Z": 1}))
    return model


def test_the_layout_of_edin_et_al(run, tmp_path, encoders, edin):
    assert run("deep", "import", ".", "--encoder", encoders("roberta"), "--out", "model")[0] == 0
    assert scores_of("model", ICD10) == [edin(cleaned_2023(text), mask_padding=1) for text in TEXTS]
    assert scores_of("model", ICD10)[1] != edin(cleaned_2023(TEXTS[1]))
    assert json.loads((tmp_path / "model/manifest.json").read_text())["threshold"] == 0.35
    assert "Hypertension" in (tmp_path / "model/codes.json").read_text()


def test_edin_et_al_cut_at_4000_cleaned_words(run, encoders, edin, caplog):
    assert run("deep", "import", ".", "--encoder", encoders("roberta"), "--out", "model")[0] == 0
    fits = "a, 12 " * 2000 + "zebra " * 2000
    wanted = edin(cleaned_2023(fits), mask_padding=1)
    assert (scores_of("model", ICD10, [fits]), caplog.text) == ([wanted], "")
    assert scores_of("model", ICD10, [fits + "otter " * 500]) == [wanted]
    assert "truncated" in caplog.text
    status, _, err = run("code", "--text", fits + "otter " * 500, "--model", "model")
    assert (status, "note text: truncated" in err) == (0, True)


@pytest.mark.usefixtures("edin")
def test_what_does_not_fit_gets_a_message(run, tmp_path, encoders):
    def fails(message, *arguments):
        status, _, err = run("deep", "import", *arguments, "--out", "model")
        assert (status, message in err, (tmp_path / "model").exists()) == (2, True, False), err

    right = ("--encoder", encoders("roberta"))
    (tmp_path / "two.txt").write_text("I10.\nE11.9\n")
    (tmp_path / "list.json").write_text('["I10."]')
    (tmp_path / "cut.pt").write_bytes((tmp_path / "best_model.pt").read_bytes()[:999])
    torch.save({"model": {}, "db": Fraction(1, 2)}, tmp_path / "object.pt")
    fails("pickled code is never run", "object.pt", *right)
    fails("damaged", "cut.pt", *right)
    fails("damaged", "two.txt", *right)
    fails("expected a checkpoint", "absent", *right)
    fails("no third_linear", encoders())
    fails("with --encoder", ".")
    fails("do not fit the encoder", ".", "--encoder", encoders("distilbert"))
    fails("scores 3 codes, and two.txt has 2", ".", *right, "--codes", "two.txt")
    fails("not a JSON object of codes", ".", *right, "--codes", "list.json")
    fails("with --codes", ".", *right, "--codes", "absent.txt")
    fails("only mode is laat", ".", *right, "--mode", "laat-split")
    fails("from 0 to 1", ".", *right, "--threshold", 35)
