"""What a model is trained with. The defaults serve every corpus; `docs/accuracy.md` has their measurements."""

from dataclasses import dataclass

from shallowcode.facts.families import FAMILIES
from shallowcode.learn.classifier import Size


@dataclass(frozen=True, kw_only=True)
class Settings:
    families: tuple[str, ...] = tuple(family for family in FAMILIES if family != "pos")
    spacy: str | None = None
    folds: int = 9
    # A cluster with at least this match score goes on to the overlap classifier.
    gate: float = 0.02
    match: Size = Size(trees=200, leaves=31)  # noqa: RUF009
    overlap: Size = Size(trees=250, leaves=31)  # noqa: RUF009
    boundary: Size = Size(trees=150, leaves=31)  # noqa: RUF009
    # Sentence and note labels: the most rounds of proposing mentions, and whether their words join the index.
    rounds: int = 4
    learn_wording: bool = True
    # Whether the labelled words of procedures join the index. They often lack the body part that their code has.
    procedure_wording: bool = True
    # Whether ICD-10-CM codes follow the guidelines; None lets the development notes decide.
    guidelines: bool | None = None
    seed: int = 0
