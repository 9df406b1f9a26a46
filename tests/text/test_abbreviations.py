import pytest

from shallowcode.text.abbreviations import Abbreviations, definitions
from shallowcode.text.passages import passages


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("She has Wilson disease (WD).", {"WD": "Wilson disease"}),
        ("Known myotonic dystrophy (DM).", {"DM": "myotonic dystrophy"}),
        ("Known adrenoleukodystrophy (ALD; see below).", {"ALD": "adrenoleukodystrophy"}),
        ("Two urinary tract infections (UTIs).", {"UTI": "urinary tract infections"}),
        ("Wilson\r\ndisease (WD)", {"WD": "Wilson disease"}),
        ("Mitral stenosis (MS). Multiple sclerosis (MS).", {"MS": "Mitral stenosis"}),
        ("Takes lisinopril (Lis).", {}),
        ("Chest pain (NSTEMI).", {}),
        ("He saw Wilson. Disease (WD) is mild.", {}),
    ],
)
def test_definitions(text, defined):
    assert definitions(text) == defined


@pytest.mark.parametrize(
    ("definition", "short", "forms"),
    [
        ("Wilson disease (WD)", "WD", ["wilson", "disease"]),
        ("Kidney stone (KS)", "KSs", ["kidney", "stone"]),
        ("Ataxia telangiectasia (A-T)", "A-T", ["ataxia", "telangiectasia"]),
        ("Wilson disease (WD)", "wd", []),
    ],
)
def test_a_long_form_keeps_the_offsets_of_its_short_form(definition, short, forms):
    text = f"{definition}.\r\n🙂 Treated {short} today."
    expanded = [token for token in list(passages(text))[-1].tokens if token.expanded]
    assert [(text[token.start : token.end], token.word.form) for token in expanded] == [(short, f) for f in forms]


def test_writing_out():
    write_out = Abbreviations("Wilson disease (WD)").write_out
    assert write_out("mild WD, not WDX") == "mild Wilson disease, not WDX"
    assert write_out("Wilson disease (WD)") == "Wilson disease (WD)"
