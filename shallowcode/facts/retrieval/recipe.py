"""What an index is made from and how it is searched. Built-in recipes are the TOML files in `index/`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.resources import DATA
from shallowcode.terminology.options import parted, written


@dataclass(frozen=True, kw_only=True)
class Recipe:
    sources: tuple[str, ...]
    k1: float = 1.2
    b: float = 0.75
    hits_per_window: int = 50
    hits_per_word: int = 10
    hits_per_list: int = 20
    descriptions_per_code: int = 10
    least_inclusion: float = 0.5
    redundancy_penalty: bool = True
    # Whether the codes get their everyday names from `kb/lexicon`.
    lexicon: bool = False
    # Whether words stand in for each other by `kb/equivalents.tsv`.
    equivalents: bool = False
    # Whether the phrases of `kb/not_diagnoses.tsv`, and lists of vaccines, hold no facts.
    masks: bool = False
    # Whether a procedure needs its whole name: "upper lobe" is no lobectomy.
    whole_procedures: bool = False


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / "index").glob("*.toml"))}


def recipe_for(sources: Sequence[str | Path]) -> Recipe:
    """The recipe for built-in names and paths together. The first built-in one gives the settings."""
    recipes = built_in()
    settings: Recipe | None = None
    expanded: list[str] = []
    for source in sources:
        if isinstance(source, str) and source.lower() in recipes:
            recipe = Recipe(**tomllib.loads(recipes[source.lower()].read_text(encoding="utf-8")))
            settings = settings or recipe
            expanded += recipe.sources
        elif (path := parted(str(source))[0]).exists() and str(source).strip():
            expanded.append(f"{path.resolve()}{written(parted(str(source))[1])}")
        else:
            raise ShallowcodeError(
                f"{source}: neither a file, a folder nor a built-in terminology ({', '.join(recipes)})"
            )
    if not expanded:
        raise ShallowcodeError("name at least one terminology")
    return replace(settings or Recipe(sources=()), sources=tuple(dict.fromkeys(expanded)))
