import subprocess
import sys

import pytest

import shallowcode

# Builds an index, and stops halfway until its standard input closes.
BUILD = """
import sys, shallowcode
from shallowcode.facts.retrieval.index import Index
save = Index.save
def halting(index, folder):
    save(index, folder)
    print("building", flush=True)
    sys.stdin.read()
Index.save = halting
search = shallowcode.search_concepts
print("started", flush=True)
print(search("gout", kb=sys.argv[1])[0].code)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SHALLOWCODE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start(kb):
    process = subprocess.Popen(
        [sys.executable, "-c", BUILD, kb], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    assert process.stdout.readline() == "started\n"
    return process


def indexes(folder):
    return [path for path in folder.iterdir() if path.is_dir()]


def test_two_first_runs_build_one_index(kb, folder):
    first = start(kb)
    assert first.stdout.readline() == "building\n"
    second = start(kb)
    assert [process.communicate()[0] for process in (first, second)] == ["G1\n", "G1\n"]
    assert len(indexes(folder)) == 1


def test_a_killed_first_run_leaves_nothing_broken(kb, folder):
    with start(kb) as process:
        assert process.stdout.readline() == "building\n"
        process.kill()
    assert shallowcode.search_concepts("gout", kb=kb)[0].code == "G1"
    assert [path.name[:6] for path in indexes(folder)] == ["index-"]


def test_a_damaged_index_is_built_again(kb, folder):
    shallowcode.show_concept("G1", kb=kb)
    for path in indexes(folder)[0].glob("*.npy"):
        path.write_bytes(b"")
    assert shallowcode.show_concept("G1", kb=kb).name == "gout"


def test_a_changed_byte_is_noticed_and_a_mere_copy_is_kept(kb, folder, caplog):
    shallowcode.show_concept("G1", kb=kb)
    caplog.set_level("INFO")
    caplog.clear()
    concepts = indexes(folder)[0] / "concepts.bytes.npy"
    concepts.write_bytes(concepts.read_bytes())
    assert shallowcode.show_concept("G1", kb=kb).name == "gout"
    assert "Building" not in caplog.text
    concepts.write_bytes(concepts.read_bytes().replace(b"gout", b"goat"))
    assert shallowcode.show_concept("G1", kb=kb).name == "gout"
    assert "Building" in caplog.text


def test_an_edited_terminology_is_indexed_again(tmp_path):
    table = tmp_path / "own.csv"
    for name in ("gout", "podagra"):
        table.write_text(f"code,name\nG1,{name}\n")
        assert shallowcode.show_concept("G1", kb=table).name == name
