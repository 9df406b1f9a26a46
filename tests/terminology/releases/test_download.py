"""What all releases share: how they are packed, and their options."""

import gzip
from pathlib import Path

import pytest

from shallowcode import ShallowcodeError
from shallowcode.files import streams
from shallowcode.terminology.options import parted
from shallowcode.terminology.sources import read_sources

LIST = "44999\tAppendectomy\r\n44998\tExcision of Meckel’s diverticulum\r\n"
NAMES = ["Appendectomy", "Excision of Meckel’s diverticulum"]


@pytest.mark.parametrize(
    "files",
    [
        {"a/b/longult.TXT": LIST},
        {"LONGULT.txt": LIST, "__MACOSX/LONGULT.txt": "\0", "._LONGULT.txt": "\0", "Readme.pdf": "%PDF"},
        {"LONGULT.txt.gz": gzip.compress(LIST.encode())},
        *({"LONGULT.txt": LIST.encode(encoding)} for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        {"LONGULT.txt": LIST.replace(" ", "\xa0")},
        {"LONGULT.txt": LIST.replace("\r\n", "\n\t\n")},
    ],
)
@pytest.mark.parametrize("form", ["folder", "zip"])
def test_a_release_as_people_keep_it(read, warnings, files, form):
    assert ([own.name for own in read(files, form=form).concepts], warnings()) == (NAMES, [])


def test_a_cut_within_the_last_cell_is_reported(read, warnings):
    read({"LONGULT.txt": LIST[:-8]})
    assert "LONGULT.txt, line 2: expected a line end; is the file cut short" in warnings()[0]


def test_a_zip_beside_the_release_is_reported(read, warnings):
    read({"LONGULT.txt": LIST, "update.zip": "PK"})
    assert "update.zip: is a zip inside the release, and was not read" in warnings()[0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "x", "more.txt": "y"}, "no release that can be read. Expected SNOMED CT RF2, UMLS RRF"),
        ({"inner.zip": "PK"}, "holds a zip, inner.zip"),
        ({"LONGULT.txt.gz": gzip.compress(LIST.encode())[:-12]}, "LONGULT.txt.gz: not a gzip file, or cut short"),
    ],
)
def test_what_is_wrong_is_named(refusal, files, cause):
    assert cause in refusal(files, form="zip")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-30], "release0.zip: not a zip file, or damaged"),
        (lambda data: data[:50] + bytes(10) + data[60:], "LONGULT.txt: cannot be unpacked"),
    ],
)
def test_a_damaged_zip(saved, damage, cause):
    path = Path(saved({"LONGULT.txt": LIST}, "zip"))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ShallowcodeError, match=cause):
        read_sources([str(path)])


@pytest.mark.parametrize(
    ("files", "form"),
    [({"LONGULT.txt": LIST * 20_000}, "zip"), ({"LONGULT.txt.gz": gzip.compress(LIST.encode() * 20_000)}, "folder")],
    ids=["zip", "gzip"],
)
def test_what_expands_past_the_limit_is_refused(refusal, monkeypatch, files, form):
    monkeypatch.setattr(streams, "MOST_EXPANDED_BYTES", 1000)
    assert "expands past the limit" in refusal(files, form=form)


def test_options_follow_the_path_unless_they_are_part_of_its_name(tmp_path):
    assert parted("a#1/b.zip#Subtree=1, 2#language=es") == (
        Path("a#1/b.zip"),
        {"subtree": ["1", "2"], "language": ["es"]},
    )
    (path := tmp_path / "b#types=x").touch()
    assert parted(str(path)) == (path, {})
