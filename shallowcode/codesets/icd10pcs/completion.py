"""From the procedures that a note names to the facts that it is coded by, stage by stage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from shallowcode.codesets.icd10pcs.axes import nearest, questions, with_axes
from shallowcode.codesets.icd10pcs.coronary import Coronaries
from shallowcode.codesets.icd10pcs.drafts import Draft
from shallowcode.codesets.icd10pcs.outcomes import with_outcomes
from shallowcode.codesets.icd10pcs.report import Report
from shallowcode.codesets.icd10pcs.sides import Sides
from shallowcode.codesets.icd10pcs.sites import Sites
from shallowcode.codesets.icd10pcs.spine import Spine
from shallowcode.codesets.icd10pcs.teeth import with_teeth
from shallowcode.codesets.icd10pcs.variants import with_variants
from shallowcode.codesets.icd10pcs.ventilation import with_durations
from shallowcode.problems.proposals import Case, Proposal, is_done, merged
from shallowcode.records import Fact, Flag, changed
from shallowcode.terminology.concepts import PCS, STEM, Terminology
from shallowcode.terminology.icd10pcs import shared_name
from shallowcode.terminology.usual_procedures import UsualProcedures, usual_procedures

_MOST_NAMED = 8
_PART = "A part of an operation that has a code of its own"


def completed(case: Case, terminology: Terminology) -> Case:
    """The case with each procedure's own code, or the part of it that is known, and with what is left to ask."""
    # A mere list of codes does not say which characters go together.
    is_whole = [
        fact.system == PCS and bool(terminology.concepts[terminology.position[PCS, fact.code]].billable)
        for fact in case.facts
    ]
    if not any(is_whole):
        return case
    report = Report(case, usual_procedures(terminology))
    drafts = with_variants(report, [report.draft(f) for f, whole in zip(case.facts, is_whole, strict=True) if whole])
    # A user's release may lack a code that a table names.
    drafts = [draft for draft in drafts if report.codes.below(draft.code[:STEM])]
    drafts = with_teeth(report, Coronaries(report).settled(Spine(report).settled(drafts)))
    drafts = Sides(report).settled(Sites(report).settled(drafts))
    drafts = with_outcomes(report, with_durations(report, with_axes(report, drafts)))
    found = [(fact, list[Flag]()) for fact, whole in zip(case.facts, is_whole, strict=True) if not whole]
    found += _facts(report.codes, [draft for draft in drafts if report.codes.is_valid(draft.code)])
    found.sort(key=lambda pair: (pair[0].spans, -pair[0].score, pair[0].code))
    flags = {at: asked for at, (_, asked) in enumerate(found) if asked}
    return case._replace(facts=[fact for fact, _ in found], questions=flags)


def _facts(codes: UsualProcedures, drafts: Sequence[Draft]) -> Iterator[tuple[Fact, list[Flag]]]:
    """A question on an axis is one mention's, as another may answer it. Other flags go to all mentions of a code."""
    pairs = sorted(((draft, _fact(codes, draft)) for draft in drafts), key=lambda pair: pair[1].score)
    coded_as: defaultdict[int, set[str]] = defaultdict(set)
    for draft, fact in pairs:
        coded_as[id(draft.fact)].add(fact.code)
    shared: defaultdict[tuple[str, bool], dict[Flag, None]] = defaultdict(dict)
    for draft, fact in reversed(pairs):
        flags = [_with_codes(codes, draft, flag) for flag in draft.flags]
        if draft.whole:
            flags.append(Flag(kind="companion", message=_PART, codes=tuple(sorted(coded_as[id(draft.whole)]))))
        shared[fact.code, is_done(fact)] |= dict.fromkeys(flags)
    for draft, fact in {(fact.spans, fact.code): (draft, fact) for draft, fact in pairs}.values():
        asked = () if draft.choices else questions(codes, draft.code, draft.open)
        yield fact, [*shared[fact.code, is_done(fact)], *asked]


def _fact(codes: UsualProcedures, draft: Draft) -> Fact:
    code, name = _known(codes, draft.choices) if draft.choices else (draft.code, codes.title(draft.code))
    explanation = draft.fact.explanation
    explanation = explanation and changed(explanation, cues=(*explanation.cues, *draft.reasons))
    return changed(draft.fact, code=code, name=name, explanation=explanation)


@lru_cache(maxsize=10_000)
def _known(codes: UsualProcedures, stems: tuple[str, ...]) -> tuple[str, str]:
    """The characters and the words that some prefixes share."""
    code = next(stems[0][:size] for size in range(STEM - 1, 0, -1) if len({stem[:size] for stem in stems}) == 1)
    titles = [title for title in map(codes.title, stems) if "Bilateral" not in title]
    return code, shared_name(titles) or codes.title(code)


def _with_codes(codes: UsualProcedures, draft: Draft, flag: Flag) -> Flag:
    """Its prefixes become the whole codes that the procedure would have with them."""
    stems = flag.codes or (draft.choices if flag.kind == "question" else ())
    return changed(
        flag, codes=tuple(nearest(codes, stem + draft.code[STEM:], draft.open) for stem in stems[:_MOST_NAMED])
    )


def asks_for_body_part(code: str, flag: Flag) -> bool:
    """Of a procedure's questions, only those for its side or site offer codes of another prefix."""
    return flag.kind == "question" and len({other[:STEM] for other in (code, *flag.codes)}) > 1


def with_usual_body_parts(case: Case, proposals: Sequence[Proposal], codes: UsualProcedures) -> list[Proposal]:
    """For a corpus that follows no guidelines, and may label a procedure whose side or site is not stated.

    Such a one is proposed as its first alternative, with its question, and the selector learns whether to give it.
    """
    found = []
    for proposal in proposals:
        flags = case.questions.get(proposal.facts[0], ()) if proposal.system == PCS else ()
        usual = next((flag.codes[0] for flag in flags if len(proposal.code) < STEM and flag.kind == "question"), None)
        found.append(replace(proposal, code=usual, name=codes.title(usual)) if usual else proposal)
    return merged(found)
