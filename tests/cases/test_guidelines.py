"""The guidelines through the default model, on the notes of `guidelines.tsv`. None is in its training data."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from shallowcode import Note

_LINES = Path(__file__).with_name("guidelines.tsv").read_text(encoding="utf-8").splitlines()
CASES = [line.split("\t") for line in _LINES if not line.startswith("#")]


def matches(code, pattern):
    """`*` stands for any ending, and `|` parts alternatives."""
    return any(fnmatchcase(code, alternative) for alternative in pattern.split("|"))


@pytest.mark.parametrize(("setting", "text", "wanted", "unwanted"), CASES, ids=[case[1] for case in CASES])
def test_codes(coder, setting, text, wanted, unwanted):
    """Beyond the wanted codes, a note may get only external causes and Z codes."""
    coded = coder.code(Note("n", text.replace("\\n", "\n"), meta={"setting": setting}))
    given, patterns = [code.code for code in coded.codes if code.system == "icd10cm"], wanted.strip("-").split()
    assert [pattern for pattern in patterns if not any(matches(code, pattern) for code in given)] == []
    assert [code for code in given if matches(code, "|".join(unwanted.split()))] == []
    assert not patterns or [code for code in given if not matches(code, "|".join([*patterns, "[V-Z]*"]))] == []
