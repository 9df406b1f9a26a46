"""What the rest of the note makes of a name: no procedure, another one, or one with further parts."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, leading, procedures
from shallowcode.codesets.icd10pcs.phrases import Together, Variant, variants
from shallowcode.codesets.icd10pcs.report import Report
from shallowcode.codesets.wording import Mention
from shallowcode.records import changed


@lru_cache(maxsize=10_000)
def _rules(code: str, effect: str) -> list[Variant]:
    return [rule for rule in _with_effect(effect) if rule.prefixes.match(code)]


@cache
def _with_effect(effect: str) -> list[Variant]:
    return [rule for rule in variants() if rule.effect == effect]


def _filled(template: str, code: str) -> str:
    return "".join(old if new == "." else new for new, old in zip(template, code, strict=True))


def _fits(report: Report, rule: Variant, mentions: Sequence[Draft]) -> list[Mention] | None:
    """The words by which a rule fits a procedure, or None. A rule that only bars phrases fits without words."""

    def found(phrases: Together) -> list[Mention]:
        if rule.reach == "note" and mentions[0].is_done:
            return report.told(phrases)
        return [words for draft in mentions for words in report.beside(draft.place, phrases)]

    if any(map(found, rule.clues.barred)):
        return None
    met = (sentences for sentences in rule.clues.wanted if all(map(found, sentences)))
    words = [words for sentences in met for words in found(sentences[0])]
    return words if words or not rule.clues.wanted else None


def with_variants(report: Report, drafts: Sequence[Draft]) -> list[Draft]:
    real = [draft for draft in drafts if not _is_false(report, draft)]
    named, implied = list[Draft](), list[Draft]()
    for mentions in procedures(real, lambda draft: draft.code):
        changed = _changed(report, mentions)
        named += changed
        implied += _implied(report, changed) if mentions[0].is_done else ()
    for mentions in procedures(implied, lambda draft: draft.code):
        named += _changed(report, mentions)
    return named


def _is_false(report: Report, draft: Draft) -> bool:
    """A name as general as "excision of mass" counts only in a title."""
    if "?" in draft.open and not draft.is_title:
        return True
    rules = (rule for rule in _rules(draft.code, "not") if rule.reach != "story" or not draft.is_title)
    return any(_fits(report, rule, [draft]) is not None for rule in rules)


def _changed(report: Report, mentions: Sequence[Draft]) -> list[Draft]:
    rules = _rules(mentions[0].code, "is")
    shared = [None if rule.reach == "sentence" else _fits(report, rule, leading(mentions)) for rule in rules]
    found = []
    for draft in mentions:
        for rule, words in zip(rules, shared, strict=True):
            if said := _fits(report, rule, [draft]) if rule.reach == "sentence" else words:
                code = _filled(rule.code, draft.code)
                found.append(changed(draft.settled(code, "", "operation", report.words(said[0])), open=rule.open))
                break
        else:
            found.append(draft)
    return found


def _implied(report: Report, mentions: Sequence[Draft]) -> Iterator[Draft]:
    best = max(leading(mentions), key=lambda draft: draft.fact.score)
    if best.fact.score < SURE:
        return
    for rule in _rules(best.code, "with"):
        if (words := _fits(report, rule, leading(mentions))) is not None:
            part = report.implied(best, _filled(rule.code, best.code), rule.open, words[0] if words else None)
            yield changed(part, whole=best.fact)
    for rule in _rules(best.code, "finds"):
        by_sentence = {report.sentence(words): words for words in reversed(_fits(report, rule, mentions) or ())}
        for place in by_sentence.values():
            yield report.implied(best, _filled(rule.code, best.code), rule.open, place)
