import pytest

from shallowcode.files import read_lines, replacing


def test_only_line_ends_end_a_line(tmp_path):
    (tmp_path / "f").write_bytes("a\r\nb\rc\fd\u2028e\nf".encode())
    assert read_lines(tmp_path / "f") == ["a", "b", "c\fd\u2028e", "f"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "out").touch(mode=0o600)
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_is_replaced_whole(tmp_path):
    (tmp_path / "model" / "old").mkdir(parents=True)
    with replacing(tmp_path / "model") as draft:
        (draft / "new").mkdir(parents=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "new"]
