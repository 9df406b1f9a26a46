"""The cues of `kb/cues.tsv` and `kb/not_diagnoses.tsv`, and finding them among a passage's tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from shallowcode.resources import kb_rows
from shallowcode.text.tokens import Token, tokenize
from shallowcode.text.words import BREAK, JOINER

_YEAR = re.compile(r"(?:19|20)\d\d")
_ANY_YEAR = "1900"

Forms = tuple[str, ...]


class Rule(NamedTuple):
    phrase: str
    meaning: str
    reach: str


class Cue(NamedTuple):
    """A rule that matched the tokens from `start` up to `end`."""

    start: int
    end: int
    rule: Rule


class Rules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._by_forms: defaultdict[Forms, list[Rule]] = defaultdict(list)
        self._prefixes: set[Forms] = set()
        for rule in rules:
            forms = _forms(tokenize(rule.phrase))
            self._by_forms[forms].append(rule)
            self._prefixes.update(forms[:size] for size in range(1, len(forms) + 1))

    def find(self, tokens: Sequence[Token], *, overlapping: bool = False) -> Iterator[Cue]:
        """From left to right, the longest cue at each place. An answer counts only where nothing follows it."""
        forms, start = _forms(tokens), 0
        while start < len(forms):
            end = start + 1
            found: list[Cue] = []
            while end <= len(forms) and forms[start:end] in self._prefixes:
                rules = self._by_forms.get(forms[start:end], [])
                answers = [rule for rule in rules if rule.reach == "answer" and _closes(tokens, start, end)]
                chosen = answers or [rule for rule in rules if rule.reach != "answer"]
                found = [Cue(start, end, rule) for rule in chosen] or found
                end += 1
            yield from found
            start = found[0].end if found and not overlapping else start + 1


def _forms(tokens: Sequence[Token]) -> Forms:
    forms = (token.word.form for token in tokens)
    return tuple("'" if f == "’" else _ANY_YEAR if len(f) == 4 and _YEAR.fullmatch(f) else f for f in forms)


def _closes(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Whether a cue ends its item: "Cough: no", or "Cough: no  Nausea: yes", but not "Chest: no pain"."""
    if start == 0:
        return False
    if end == len(tokens) or (tokens[end].word.kind == BREAK and tokens[end].word.form != ":"):
        return True
    asked = tokens[start].word.kind in (BREAK, JOINER) and end - start > 1
    return asked and any(token.word.form == tokens[start].word.form for token in tokens[end + 1 : end + 4])


@cache
def assertion_rules() -> Rules:
    classes: defaultdict[str, list[str]] = defaultdict(list, year=[_ANY_YEAR])
    rules = []
    for meaning, reach, *phrases in kb_rows("cues.tsv"):
        if meaning == "define":
            classes[reach] += phrases
            continue
        for phrase in phrases:
            choices = [classes[part[1:-1]] if part.startswith("{") else [part] for part in phrase.split()]
            rules += [Rule(" ".join(words), each, reach) for words in product(*choices) for each in meaning.split("+")]
    return Rules(rules)


@cache
def masking_rules() -> Rules:
    """A phrase masks what is `within` it, or what stands `before` or `after` it in place of its star."""
    phrases = [phrase for row in kb_rows("not_diagnoses.tsv") for phrase in row]
    reach = {(True, False): "before", (False, True): "after", (False, False): "within"}
    return Rules([Rule(p.strip("* "), "mask", reach[p.startswith("*"), p.endswith("*")]) for p in phrases])
