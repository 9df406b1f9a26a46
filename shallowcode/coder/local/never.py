"""The codes that local rules bar. The guidelines join no others into one, and any that is left is dropped last."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from shallowcode.coder.code_patterns import CodePatterns
from shallowcode.coder.coder import Engine, Found, Options
from shallowcode.coder.local.rules import Rules
from shallowcode.errors import ShallowcodeError
from shallowcode.problems.proposals import Proposal
from shallowcode.records import Code, Fact, Note
from shallowcode.terminology.concepts import Terminology

log = logging.getLogger(__name__)

_Coded = TypeVar("_Coded", Code, Proposal)


class Never:
    def __init__(self, rules: Rules, terminology: Terminology, *, partial: bool = False) -> None:
        try:
            self._patterns = CodePatterns(rules.never, terminology, partial=partial)
        except ShallowcodeError as error:
            raise ShallowcodeError(f"{rules.source}: never: {error}") from None

    def bars(self, system: str, code: str) -> bool:
        return self._patterns.match(system, code) is not None

    def allowed(self, codes: Iterable[_Coded]) -> list[_Coded]:
        return [code for code in codes if not self.bars(code.system, code.code)]

    def applied(self, found: Found) -> Found:
        """A finished result without its barred codes. Their facts say why, unless they have another code."""
        if len(kept := self.allowed(found.codes)) == len(found.codes):
            return found
        coded = {words.fact for code in kept for words in code.evidence}
        barred = {words.fact: code for code in found.codes for words in code.evidence if words.fact not in coded}

        def with_reasons() -> tuple[Fact, ...]:
            facts = enumerate(found.with_reasons() if found.with_reasons else found.facts)
            return tuple(replace(f, not_coded=self.why(f.code, barred[at])) if at in barred else f for at, f in facts)

        return found._replace(codes=tuple(kept), with_reasons=with_reasons)

    def why(self, fact_code: str, barred: Fact | Proposal | Code) -> str | None:
        """The reason to give for a fact, if the code that it has or led to is barred."""
        if (pattern := self._patterns.match(barred.system, barred.code)) is None:
            return None
        subject = "It" if barred.code == fact_code else f"Its code, {barred.code},"
        return f"{subject} is never coded, by the local rule {pattern}"


def with_never(make: Callable[[Options], Engine], terminology: Terminology, kind: str, options: Options) -> Engine:
    """The engine of a deep or layered model. It reads no sections or cues, and may know few of its release's codes."""
    if (rules := options.rules) is None:
        return make(options)
    if rules.headings or rules.cues or rules.names:
        log.warning("%s: a %s model follows never, and has no use for headings, cues and names", rules.source, kind)
    never, engine = Never(rules, terminology, partial=True), make(replace(options, top=None))

    def found(notes: Sequence[Note]) -> Iterator[Found]:
        for result in map(never.applied, engine(notes)):
            yield result._replace(codes=result.codes[: options.top])

    return found
