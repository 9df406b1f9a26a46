import re
from pathlib import Path

import shallowcode

ROOT = Path(__file__).parents[1]


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    exec(example)
    assert capsys.readouterr().out.startswith("visit ")


def test_the_spacy_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "formats.md").read_text(), re.DOTALL)
    exec(example, names := {})
    assert len(names["group"].attrs["facts"]) == 2


def test_every_public_name_is_described():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in shallowcode.__all__ if f"`{name}" not in page] == []


def test_the_example_stay_is_coded_as_one(coder):
    stay, visit = coder.pipe(shallowcode.read_notes(ROOT / "examples" / "stay.csv", by="visit_id"))
    assert {code.code for code in stay.codes} >= {"K80.00", "I12.9", "0FT44ZZ"} and visit.id == "56"
