"""PLM-ICD as the selector's second scorer: a logistic regression over both models' log-odds."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from shallowcode.coder.evidence import UNALIGNED
from shallowcode.coder.model import Model
from shallowcode.deep.manifest import DeepManifest
from shallowcode.deep.offers import FEATURES, Offered, Offers
from shallowcode.deep.ruling import ruled
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.selector import Selection
from shallowcode.records import Note
from shallowcode.store.manifest import FUSION, MANIFEST, read_stored

if TYPE_CHECKING:
    from shallowcode.deep.store import DeepModel

DEEP_HALF = "deep"


class Fusion(BaseModel):
    """`weights` are by the names in `FEATURES`."""

    weights: dict[str, float]
    threshold: float


class Fuser:
    def __init__(self, deep: "DeepModel", model: Model, fusion: Fusion) -> None:
        self.threshold = fusion.threshold
        self._deep, self._offers = deep, Offers(deep.targets, model.index.terminology)
        self._weights = [fusion.weights[name] for name in FEATURES]

    def __call__(
        self,
        selection: Selection,
        notes: Sequence[Note],
        cases: Sequence[Case],
        proposals: Sequence[Sequence[Proposal]],
    ) -> list[list[Proposal]]:
        from shallowcode.deep.scoring import scored

        found = []
        for case, shallow, (scores, evidence) in zip(cases, proposals, scored(self._deep, notes), strict=True):
            offered = self._offers(selection, case, shallow, scores)
            for offer, words in zip(offered.alone, evidence([offer.target for offer in offered.alone]), strict=True):
                offer.proposal.words = words
            found.append(list(_flagged(ruled(selection, case, offered, self._weights, self.threshold), offered)))
        return found


def _flagged(proposals: Sequence[Proposal], offered: Offered) -> Iterator[Proposal]:
    """Flag the codes that rest on attended words alone: the deep model's own, and those that a rule made of them."""
    attended = {words for offer in offered.alone for words in offer.proposal.words}
    shallow = {proposal.code for proposal in offered.shallow}
    for proposal in proposals:
        is_unaligned = not proposal.facts and proposal.code not in shallow and attended.issuperset(proposal.words)
        yield replace(proposal, flags=[UNALIGNED, *proposal.flags]) if is_unaligned else proposal


def save_fusion(fusion: Fusion, deep: Path, folder: Path) -> None:
    """With a copy of the deep model, so that the folder works by itself."""
    for name in (MANIFEST, *read_stored(DeepManifest, deep).files):  # Not whatever else its folder has gathered.
        (folder / DEEP_HALF / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(deep / name, folder / DEEP_HALF / name)
    (folder / FUSION).write_text(fusion.model_dump_json(indent=1) + "\n", encoding="utf-8")


def load_second_scorer(folder: Path, model: Model) -> Fuser:
    from shallowcode.deep.store import load_deep

    return Fuser(load_deep(folder / DEEP_HALF), model, Fusion.model_validate_json((folder / FUSION).read_bytes()))
