import pytest

from shallowcode.text.abbreviations import definitions, written_out
from shallowcode.text.document import Document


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
    document = Document(text)
    last = [at for at in document.tokens_in((len(definition), len(text))) if document.tokens.expanded[at]]
    found = [(text[slice(*document.span_of(at, at + 1))], document.form(at)) for at in last]
    assert found == [(short, form) for form in forms]


def test_writing_out():
    long_forms = definitions("Wilson disease (WD)")
    assert written_out("mild WD, not WDX", long_forms) == "mild Wilson disease, not WDX"
    assert written_out("Wilson disease (WD)", long_forms) == "Wilson disease (WD)"
