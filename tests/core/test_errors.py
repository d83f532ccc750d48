import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from asrlm.core.errors import AsrlmError, import_extra, install_command

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", "the extra `audio` with: .* -m pip install .*soundfile"),
        ("raise OSError('no libcuda')", r"installed, but does not load \(no libcuda\)"),
    ],
)
def test_an_extra_that_does_not_import_gets_a_remedy(source, message, write, monkeypatch):
    monkeypatch.syspath_prepend(write("broken_extra.py", source).parent)
    with pytest.raises(AsrlmError, match=message):
        import_extra("broken_extra", extra="audio")


@pytest.mark.parametrize("extra", ["audio", "cluster", "kenlm", "neural", "subwords"])
def test_the_remedy_names_an_extras_own_packages_for_this_interpreter(extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    words = shlex.split(install_command(extra))
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    assert sorted(words[4:]) == sorted(project["optional-dependencies"][extra])


def test_the_remedy_names_the_clone_if_that_is_not_installed(monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    assert shlex.split(install_command("audio"))[4:] == [f"{ROOT}[audio]"]
