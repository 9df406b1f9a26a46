"""MedCAT 2 without MetaCAT, so without negation."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import spacy
from medcat.cat import CAT
from medcat.config import Config
from medcat.model_creation.cdb_maker import CDBMaker
from medcat.vocab import Vocab

from benchmarks.peers.lines import Record
from benchmarks.peers.systems import Pipe, record_of

_PACK = "pack"


def build(names: list[Record], texts: list[str], model: Path) -> None:
    """As its tutorial does: a concept database, word vectors, and self-supervised training on unlabelled texts."""
    config = Config()
    config.general.nlp.provider = "spacy"
    rows = [(name["label"], name["text"], "P" if name["title"] else "A") for name in names]
    concepts = CDBMaker(config).prepare_csvs([pd.DataFrame(rows, columns=["cui", "name", "name_status"])])
    cat = CAT(concepts, _vocabulary(texts, config.general.nlp.modelname), config)
    cat.trainer.train_unsupervised(texts)
    cat.save_model_pack(str(model), _PACK, make_archive=False, add_hash_to_pack_name=False)


def _vocabulary(texts: list[str], pipeline: str) -> Vocab:
    vectors, vocabulary = spacy.load(pipeline).vocab, Vocab()
    for word, count in Counter(re.findall(r"[a-z]+", " ".join(texts).lower())).items():
        if vectors.has_vector(word):
            vocabulary.add_word(word, count, vectors.get_vector(word).copy())
    vocabulary.init_cumsums()
    return vocabulary


def load(model: Path, **general: Any) -> Pipe:
    cat = CAT.load_model_pack(str(model / _PACK), {"general": general})

    def coded(text: str) -> Record:
        return record_of(
            (entity["cui"], entity["start"], entity["end"]) for entity in cat.get_entities(text)["entities"].values()
        )

    return lambda texts: map(coded, texts)
