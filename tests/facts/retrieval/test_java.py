from pathlib import Path

import pytest

from shallowcode import ShallowcodeError
from shallowcode.facts.retrieval import java


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A machine without Java, and a way to put a script that answers like one on its path or in JAVA_HOME."""
    monkeypatch.setenv("PATH", str(tmp_path / "path/bin"))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(java, "find_spec", lambda name: None)

    def write(place, version):
        script = tmp_path / place / "bin/java"
        script.parent.mkdir(parents=True)
        script.write_text(f"#!/bin/sh\necho '  java.home = /{place}\n  java.specification.version = {version}' >&2\n")
        script.chmod(0o755)

    return write


@pytest.mark.parametrize("version", [None, "1.8", "11"])
def test_without_a_recent_java_both_remedies_are_named(install, version):
    if version:
        install("path", version)
    with pytest.raises(ShallowcodeError, match=r"Java 17.*apt install.*`java` extra"):
        java.java_home()


@pytest.mark.parametrize(("version", "chosen"), [("17", "/home"), ("11", "/path")])
def test_java_home_comes_first_unless_it_is_too_old(install, version, chosen):
    install("home", version)
    install("path", "21")
    assert java.java_home() == Path(chosen)
