"""The package as users get it: installed in a new environment, with only what it declares."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Root ignores mode bits, unless it gives up that power.
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * IS_ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.fixture(scope="module", autouse=True)
def without_the_clone():
    """Nor may a hook's GIT_DIR send the commit below into the project's own repository."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GIT_", "PYTHON"))]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("asrlm", "recipes"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Copy")
    return folder


@pytest.fixture(scope="module")
def environment(repository, tmp_path_factory):
    """It has the wheel, built by way of the source distribution, and is read-only."""
    wheels, folder = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", wheels, repository, cwd=wheels)
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", "--no-compile", *wheels.glob("*.whl"))
    run("chmod", "-R", "a-w", folder)
    yield folder
    run("chmod", "-R", "u+w", folder)
    shutil.rmtree(folder)


@pytest.fixture
def package(environment):
    return next(environment.glob("lib/*/site-packages/asrlm"))


@pytest.fixture
def installed(environment, package, tmp_path):
    """Runs the installed `asrlm` in `tmp_path/work`, unable to write to the package or to home."""
    if IS_ROOT and not shutil.which("setpriv"):
        pytest.skip("as root, needs setpriv (apt install util-linux)")
    home, work = tmp_path / "home", tmp_path / "work"
    home.mkdir(mode=0o555)
    work.mkdir()
    for folder in (package, home):
        attempt = subprocess.run([*AS_A_USER, "touch", folder / "probe"], capture_output=True)
        assert attempt.returncode and not (folder / "probe").exists()
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    options = {"cwd": work, "env": {**kept, "HOME": str(home)}}
    return lambda *arguments: run(*AS_A_USER, environment / "bin/asrlm", *arguments, **options)


def test_the_demo_runs_in_an_empty_folder(installed, tmp_path):
    assert "synthetic" in installed("demo")
    out = tmp_path / "work/out/demo"
    results = json.loads((out / "results.json").read_text())
    assert all(
        results["oracle_wer"] <= r["wer"] < results["first_pass_wer"] for r in results["rows"]
    )
    assert results["dev_choice"] in (out / "report.html").read_text(encoding="utf-8")
    assert (out / "plots/perplexity.svg").is_file()


def test_recipes_are_listed_and_copied(installed, tmp_path):
    shipped = {
        name.with_suffix("").as_posix()
        for name in files(ROOT / "recipes")
        if name.suffix == ".toml"
    }
    assert json.loads(installed("recipes", "--json"))["recipes"].keys() == shipped
    installed("recipes", "librispeech/smoothing")
    copy = tmp_path / "work/smoothing.toml"
    original = tomllib.loads((ROOT / "recipes/librispeech/smoothing.toml").read_text())
    del original["out"]  # so that the copy has a folder of its own
    assert tomllib.loads(copy.read_text()) == original
    assert copy.stat().st_mode & 0o200, "the copy is there to be edited"


def test_a_git_url_installs_the_same_package(repository, package, tmp_path):
    """So the demo works from there too, and its kernels need not be compiled a second time."""
    options = ["--no-deps", "--no-compile", "--no-build-isolation", "--no-cache-dir"]
    url = f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "pip", "install", *options, "--target", tmp_path, url)
    assert files(tmp_path / "asrlm") == files(package)
    assert (tmp_path / "bin/asrlm").is_file()
