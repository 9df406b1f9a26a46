"""What a note says of each concept, as a Condition, a Procedure or a FamilyMemberHistory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from shallowcode.formats.results.fhir.elements import Resource, filled, string, term
from shallowcode.formats.results.procedures import is_unfinished
from shallowcode.records import Code, CodedNote, Evidence, Fact, Flag, ModelInfo
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES, INPATIENT_SYSTEMS, PROCEDURE
from shallowcode.terminology.releases.fhir import ADDRESSES

_SYSTEMS = ADDRESSES | {ICD9_PROCEDURES: ADDRESSES[ICD9]}
_VERIFICATION = {"present": "unconfirmed", "possible": "provisional", "absent": "refuted"}
_PROCEDURE_STATUS = {"present": "completed", "possible": "unknown", "absent": "not-done", "planned": "preparation"}
# R4 ranks a diagnosis only on an Encounter or a Claim, and one note is neither.
_SEQUENCE = "urn:shallowcode:sequence"


class Statement(NamedTuple):
    """What a note says of one concept, however often."""

    concept: Code | Fact
    mentions: Sequence[Evidence | Fact]
    status: str = "present"
    subject: str = "patient"
    historical: bool = False
    is_procedure: bool = False

    @property
    def sequence(self) -> int | None:
        return self.concept.sequence if isinstance(self.concept, Code) else None


def statements(note: CodedNote) -> Iterator[Statement]:
    """The codes, and then the facts that say something else.

    The "diabetes" behind the code for type 1 is not repeated as type 2. The illness behind a history code is.
    """
    told: set[tuple[str, ...]] = set()
    for code in note.codes:
        behind = (note.facts[evidence.fact] for evidence in code.evidence if evidence.fact is not None)
        facts = [f for f in behind if f.subject == "patient" and (f.code == code.code or not f.historical)]
        told.update(map(_claim, facts))
        affirmed = [fact for fact in facts if fact.status == "present"] or facts
        plain = Statement(code, (), is_procedure=code.system in INPATIENT_SYSTEMS)
        yield (_statement(affirmed) if facts else plain)._replace(concept=code, mentions=code.evidence)
    groups: dict[tuple[str, ...], list[Fact]] = {}
    for fact in note.facts:
        groups.setdefault(_claim(fact), []).append(fact)
    yield from (_statement(facts) for claim, facts in groups.items() if claim not in told)


def _claim(fact: Fact) -> tuple[str, ...]:
    return fact.system, fact.code, fact.status, fact.subject


def _statement(facts: Sequence[Fact]) -> Statement:
    best = max(facts, key=lambda fact: fact.score)
    return Statement(best, facts, best.status, best.subject, all(f.historical for f in facts), best.type == PROCEDURE)


def resource_of(
    said: Statement, patient: Resource, documents: Mapping[str | None, Resource], model: ModelInfo
) -> Resource | None:
    """None for what R4 cannot say without asserting it: a hypothetical fact, one that a relative may not have, or
    that of someone who is no relative. `documents` has a reference for each `note` that a mention may name.
    """
    concept, remarks = _concept(said, model), [{"text": string(remark)} for remark in _remarks(said)]
    notes = dict.fromkeys(mention.note for mention in said.mentions) or documents
    sources = [documents[note] for note in notes]
    if said.subject != "patient":
        relative = {"status": "partial", "patient": patient, "relationship": term("v3-RoleCode", "FAMMEMB")}
        history = {"reasonReference": sources, "condition": [{"code": concept}], "note": remarks}
        is_known = (said.subject, said.status) == ("family", "present")
        return {"resourceType": "FamilyMemberHistory"} | relative | history if is_known else None
    extension = said.sequence and [{"url": _SEQUENCE, "valueInteger": said.sequence}]
    shared = filled(extension=extension, subject=patient, code=concept, note=remarks)
    if said.is_procedure:
        status = _PROCEDURE_STATUS.get(said.status)
        status = "unknown" if status == "completed" and is_unfinished(said.concept) else status
        return {"resourceType": "Procedure", "status": status, "report": sources} | shared if status else None
    if said.status not in _VERIFICATION:
        return None
    is_coded = isinstance(said.concept, Code)
    # "History of hypertension" is still coded as present, and so is active.
    state = "inactive" if said.historical and not is_coded else "active"
    return filled(
        resourceType="Condition",
        verificationStatus=term("condition-ver-status", _VERIFICATION[said.status]),
        clinicalStatus=said.status != "absent" and term("condition-clinical", state),
        category=is_coded and [term("condition-category", "encounter-diagnosis")],
        **shared,
        evidence=[{"code": [{"text": string(m.text)}], "detail": [documents[m.note]]} for m in said.mentions],
    )


def _concept(said: Statement, model: ModelInfo) -> Resource:
    """An unfinished procedure has words alone, as no code of its system stands for it."""
    concept = said.concept
    words = string(said.mentions[0].text) if said.mentions else None
    if is_unfinished(concept):
        return {"text": words or string(concept.name)}
    release = model.terminologies.get(concept.system)
    coding = filled(
        system=_SYSTEMS.get(concept.system, f"urn:shallowcode:{quote(concept.system)}"),
        version=release and string(release),
        code=string(concept.code),
        display=string(concept.name),
    )
    return filled(coding=[coding], text=words)


def _remarks(said: Statement) -> Iterator[str]:
    concept = said.concept
    offsets = "; ".join(map(_place, said.mentions))
    kind = "Suggested code" if isinstance(concept, Code) else "Mention"
    yield f"{kind}{' of the past' * said.historical}, score {concept.score:.2f}, at characters {offsets}"
    if is_unfinished(concept):
        yield f"The note does not settle its code. The nearest is {concept.code}: {concept.name}"
    if isinstance(concept, Code):
        yield from map(_flagged, concept.flags)
    elif concept.not_coded:
        yield f"Not coded. {concept.not_coded}"


def _place(mention: Evidence | Fact) -> str:
    offsets = ",".join(f"{start}-{end}" for start, end in mention.spans)
    return offsets if mention.note is None else f"{offsets} of note {mention.note}"


def _flagged(flag: Flag) -> str:
    answers = f" ({', '.join(flag.codes)})" if flag.kind == "question" and flag.codes else ""
    return f"{flag.kind}: {flag.message}{answers}"
