"""The checkpoints of MiuLab/PLM-ICD (Huang et al., 2022) and of Edin et al. (2023), read as plain tensors."""

import json
import pickle
import re
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file

from shallowcode.deep.codes import Target, built_in_for, paths_of
from shallowcode.deep.encoders import check_fit, load_encoder, load_tokenizer
from shallowcode.deep.head import Head
from shallowcode.deep.manifest import NOTICE, DeepManifest
from shallowcode.deep.network import Network
from shallowcode.deep.store import DeepModel
from shallowcode.deep.tokens import Cleaning
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.files.faults import parsing
from shallowcode.files.text import read_lines, read_text
from shallowcode.records import Label
from shallowcode.store.manifest import Card
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, PCS
from shallowcode.terminology.icd10cm import SYSTEM as ICD10
from shallowcode.terminology.sources import read_sources

_WEIGHTS = ("model.safetensors", "pytorch_model.bin", "best_model.pt", "final_model.pt")
_SEGMENT = 128
# Encoders' buffers and parts that PLM-ICD never uses.
_UNUSED = re.compile(r"pooler\.|embeddings\.(position|token_type)_ids")


class _Layout(NamedTuple):
    codes_file: str
    head_prefix: str
    cleaning: Cleaning
    max_tokens: int


_HUANG, _EDIN = _Layout("ALL_CODES.txt", "", "2018", 3072), _Layout("target2index.json", "attention.", "2023", 4000)


def imported(path: Path, name: str, encoder: str | None, codes: Path | None, threshold: float | None) -> DeepModel:
    """`encoder` gives the architecture and the tokeniser, if the checkpoint's folder does not."""
    file = (
        next((path / file_name for file_name in _WEIGHTS if (path / file_name).is_file()), None)
        if path.is_dir()
        else path
    )
    if file is None or not file.is_file():
        raise ShallowcodeError(f"{path}: expected a checkpoint, or a folder with one of {', '.join(_WEIGHTS)}")
    content = _tensors(file)
    state = content["model"] if isinstance(content.get("model"), dict) else content
    layout = next((known for known in (_HUANG, _EDIN) if f"{known.head_prefix}third_linear.bias" in state), None)
    if layout is None:
        raise ShallowcodeError(f"{file}: no PLM-ICD checkpoint, since it has no third_linear layer")
    if not (codes := codes or file.with_name(layout.codes_file)).is_file():
        raise ShallowcodeError(f"{codes}: not found; name the checkpoint's {layout.codes_file} with --codes")
    if not encoder and not any(file.parent.glob("vocab.*")) and not file.with_name("tokenizer.json").is_file():
        raise ShallowcodeError(
            f"{file.parent}: has no tokeniser; name the encoder that it was trained from with --encoder"
        )
    listed = _codes_in(codes)
    if (size := len(state[f"{layout.head_prefix}third_linear.bias"])) != len(listed):
        raise ShallowcodeError(f"{file}: scores {size} codes, and {codes} has {len(listed)}")
    targets, releases = _targets(listed)
    source = encoder or file.parent
    network = _network(load_encoder(source, weights=False), state, layout, targets, file)
    tokenizer = load_tokenizer(source)
    check_fit(source, network.encoder, tokenizer, _SEGMENT)
    with parsing(file, "a checkpoint with a number as its threshold"):
        stored = 0.5 if content.get("db") is None else round(float(content["db"]), 6)
    manifest = DeepManifest(
        card=Card(name=name, trained_on=(), notes=0, adapted_from=file.name, notice=NOTICE),
        terminologies=releases,
        segment=_SEGMENT,
        max_tokens=layout.max_tokens,
        threshold=stored if threshold is None else threshold,
        cleaning=layout.cleaning,
        masked=False,
    )
    return DeepModel(network, tokenizer, targets, manifest)


def _tensors(file: Path) -> dict[str, Any]:
    with parsing(file, "a checkpoint"):
        try:
            return dict(
                load_file(file) if file.suffix == ".safetensors" else torch.load(file, "cpu", weights_only=True)
            )
        except pickle.UnpicklingError:
            raise ShallowcodeError(
                f"{file}: is damaged, or holds more than tensors and plain data; pickled code is never run"
            ) from None


def _codes_in(path: Path) -> list[str]:
    """In the order of the head's rows."""
    if path.suffix.lower() != ".json":
        return sorted({line.strip() for line in read_lines(path) if line.strip()})
    with parsing(path, "a JSON object of codes and their positions from 0"):
        codes = {at: code for code, at in json.loads(read_text(path)).items()}
        return [codes[at].strip() for at in range(len(codes))]


def _targets(codes: list[str]) -> tuple[list[Target], dict[str, str]]:
    """Both projects keep the dot of ICD-9, which tells a procedure. The 2023 one spells I10 as `I10.`."""
    is_icd10 = any(re.match(r"[A-DF-UW-Z]\d\w\.", code) for code in codes)

    def system(code: str) -> str:
        if is_icd10:
            return ICD10 if "." in code else PCS
        return ICD9_PROCEDURES if re.fullmatch(r"\d\d(\.\d*)?", code) else ICD9

    labels = [Label(code=code.rstrip("."), system=system(code)) for code in codes]
    concepts = read_sources(recipe_for(built_in_for(labels)).sources).concepts if labels else []
    names = {(concept.system, concept.code): concept.name for concept in concepts}
    keys = [(label.system or "", label.code) for label in labels]
    return [Target(*key, names.get(key, "")) for key in keys], {system: "unknown" for system, _ in keys}


def _network(encoder: Any, state: dict[str, Any], layout: _Layout, targets: list[Target], file: Path) -> Network:
    given = {key.partition(".")[2]: value for key, value in state.items() if key.startswith(("roberta.", "bert."))}
    head = Head(encoder.config.hidden_size, paths_of(targets))
    try:
        parts = ("first_linear.weight", "second_linear.weight", "third_linear.weight", "third_linear.bias")
        mix, nodes, output, bias = (state[layout.head_prefix + name] for name in parts)
        head.load_state_dict({"mix": mix.T, "nodes": nodes, "output": output, "bias": bias})
        fits = all(map(_UNUSED.match, chain(*encoder.load_state_dict(given, strict=False))))
    except (KeyError, RuntimeError):
        fits = False
    if not fits:
        raise ShallowcodeError(
            f"{file}: its weights do not fit the encoder; name the one it was trained from with --encoder"
        )
    return Network(encoder, head, _SEGMENT, masked=False)
