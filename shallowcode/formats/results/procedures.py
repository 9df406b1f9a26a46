"""Procedures whose body part the note leaves open, which no record system may take for coded."""

from shallowcode.records import Code, Fact
from shallowcode.terminology.concepts import PCS, STEM

_WHOLE = 7


def is_unfinished(concept: Code | Fact) -> bool:
    """An ICD-10-PCS prefix, or a whole code with a question whose answers are codes of other body parts."""
    if concept.system != PCS:
        return False
    flags = concept.flags if isinstance(concept, Code) else ()
    answers = {code[:STEM] for flag in flags if flag.kind == "question" for code in flag.codes}
    return len(concept.code) < _WHOLE or bool(answers - {concept.code[:STEM]})
