import json
import shutil

import pytest

import shallowcode
from shallowcode import ShallowcodeError
from shallowcode.store.models import load_model, save_model

TEXT = "She has afib and knee pain."


@pytest.fixture
def copy(tmp_path, toy_model):
    return shutil.copytree(toy_model, tmp_path / "copy")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_model_needs_nothing_outside_its_folder(tmp_path, kb, make_notes):
    source = shutil.copy(kb, tmp_path / "own.csv")
    shallowcode.train(make_notes(30), kb=source, out=tmp_path / "model")
    before = shallowcode.load(tmp_path / "model").code(TEXT)
    source.unlink()
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert before.codes
    assert shallowcode.load(moved).code(TEXT) == before
    assert str(tmp_path) not in (moved / "manifest.json").read_text()


@pytest.mark.parametrize("name", ["match.txt", "overlap.keys.npy", "labels.json", "manifest.json"])
def test_a_cut_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:20])
    with pytest.raises(ShallowcodeError, match=rf"damaged.*{name}|{name}.*damaged"):
        shallowcode.load(copy)


def test_a_missing_file_is_named(copy):
    lost = next((copy / "index").glob("*.npy"))
    lost.unlink()
    with pytest.raises(ShallowcodeError, match=f"{lost.name} is missing"):
        shallowcode.load(copy)


@pytest.mark.parametrize(
    ("changes", "message"), [({"format": 99}, "format 99 is newer"), ({"facts": {}}, "damaged: facts.threshold")]
)
def test_a_manifest_that_cannot_be_read(copy, changes, message):
    edit_manifest(copy, **changes)
    with pytest.raises(ShallowcodeError, match=message):
        shallowcode.load(copy)


def test_a_failed_save_leaves_the_former_model(copy, monkeypatch):
    model, manifest = load_model(copy)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(model.index), "save", full_disk)
    with pytest.raises(ShallowcodeError, match="No space left"):
        save_model(model, manifest.card, copy)
    assert shallowcode.load(copy).info.version == manifest.version
    assert [path.name for path in copy.parent.iterdir()] == ["copy"]


def test_a_model_can_be_adapted_in_place(copy, make_notes):
    shallowcode.train(make_notes(10, seed=3), from_model=copy, out=copy)
    assert {code.code for code in shallowcode.load(copy).code(TEXT).codes} == {"H1", "P1"}
