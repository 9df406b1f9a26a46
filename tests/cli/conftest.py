import io
import json
import sys
from typing import NamedTuple

import pytest

from shallowcode.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def lines(self):
        """Without the tables' padding."""
        return [" ".join(line.split()) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def write_jsonl(tmp_path):
    def write(*records):
        (tmp_path / "notes.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return "notes.jsonl"

    return write
