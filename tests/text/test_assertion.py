"""Asterisks mark the words of a mention."""

import pytest

from tests.text.marking import marked_mentions, mention, reading_of


@pytest.mark.parametrize(("marked", "wanted"), list(marked_mentions()))
def test_readings(marked, wanted):
    assert reading_of(marked, wanted) == wanted


@pytest.mark.parametrize(
    ("marked", "status"),
    [
        ("The *CT* was negative.", "present"),
        ("She declined *colonoscopy*.", "absent"),
        ("*TRANSFUSIONS*:\nNone.", "absent"),
        ("Plan:\n*Colonoscopy*", "planned"),
        ("We may need a *biopsy*.", "hypothetical"),
        ("She went on to have a *cesarean section*.", "present"),
    ],
)
def test_procedures_have_their_own_cues(marked, status):
    document, spans = mention(marked)
    assert document.assertion_of(spans, procedure=True).status == status


def test_an_assertion_keeps_the_link_to_its_cues():
    document, spans = mention("Mother had possible *gout* in 2011.")
    assert document.assertion_of(spans).cues == {
        "possible": (11, 19, "possible"),
        "family": (0, 10, "mother had"),
        "historical": (25, 32, "in 2011"),
    }
