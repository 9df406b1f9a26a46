"""A trained model in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from shallowcode.model.stages import Classifiers
from shallowcode.retrieval.catalogue import Mention
from shallowcode.retrieval.index import Index
from shallowcode.selection.selector import Selector


@dataclass(frozen=True)
class Model:
    """`mentions` are the training phrases in the index; `seen` are the concepts that training had labels for."""

    index: Index
    mentions: Sequence[Mention]
    classifiers: Classifiers
    selector: Selector
    seen: frozenset[int]
