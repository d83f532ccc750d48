"""From `asrlm fetch` to the tables of the shipped recipes."""

import gzip
import io
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import shipped_recipes
from tests.datasets import stand_in

RECIPES = {name: path for name, path in shipped_recipes().items() if "librispeech" in name}
SCRIPT = Path(__file__).parents[2] / "data/make_lattices.py"
LATTICES = Path("data/librispeech/lattices")
NETWORK = "facebook/wav2vec2-base-960h"


@pytest.fixture
def fetched(tiny, serve_audio, fetch, monkeypatch):
    """The stand-in, with half a second of noise for each utterance of test-clean."""
    soundfile, random = pytest.importorskip("soundfile"), np.random.default_rng(0)

    def noise(utterance):
        soundfile.write(file := io.BytesIO(), random.normal(0, 0.1, 8000), 16000, format="flac")
        return file.getvalue()

    serve_audio("test-clean", stand_in.audio_archive("test-clean", noise))
    assert fetch().status == 0
    monkeypatch.setattr("asrlm.report.plots.TOPICS", {})  # slow, and tested with the report


@pytest.fixture
def make_lattices(monkeypatch):
    pytest.importorskip("pocketsphinx"), pytest.importorskip("soundfile")

    def run(*folders):
        monkeypatch.setattr(sys, "argv", [SCRIPT.name, *map(str, folders)])
        runpy.run_path(str(SCRIPT), run_name="__main__")

    return run


def with_one_method(name):
    return RECIPES[name].read_text().replace('"all"', '"witten-bell"')


@pytest.mark.parametrize("name", [name for name in RECIPES if "lattices" not in name])
def test_fetch_brings_every_file_of_a_recipe(name, tiny, fetch, cli):
    assert "asrlm fetch librispeech" in cli("run", name).err
    assert fetch().status == fetch("--only", "transcripts").status == 0
    for condition in read_recipe(RECIPES[name])[0].conditions.values():
        assert condition.dev.is_dir() and condition.test.is_dir()


@pytest.mark.parametrize("name", ["ctc", "hot-words", "units"])
def test_saved_emissions_are_taken_before_audio(name, shared):
    *_, condition = read_recipe(RECIPES[f"librispeech/{name}"], shared)[0].conditions.values()
    assert condition.test == shared / "librispeech/emissions/eval/emissions.npz"
    assert condition.options.labels and condition.options.acoustic_model is None


def test_recipes_make_emissions_from_fetched_audio(fetched, tiny_network, write, cli):
    for name, condition in ("ctc", "rescore-10"), ("hot-words", "emissions"):
        text = with_one_method(f"librispeech/{name}")
        write("mine.toml", text.replace(f'"hf:{NETWORK}"', json.dumps(str(tiny_network))))
        heard = cli("run", "mine.toml", "--out", name, "--json").json["conditions"][condition]
        assert str(tiny_network) not in Path(name, "recipe.toml").read_text()

    # With emissions in their place, the audio is not needed and the figures are the same.
    halves = Path("data/librispeech/emissions")
    for half in (halves / "tune", halves / "eval"):
        saving = ["--acoustic-model", tiny_network, "--save-emissions", half / "emissions.npz"]
        assert cli("decode", half / "audio", "--greedy", *saving).status == 0
        (half / "audio").rename(half / "gone")
    (halves / "vocab.json").write_bytes((tiny_network / "vocab.json").read_bytes())
    saved = cli("run", "mine.toml", "--out", "saved", "--json").json["conditions"]["emissions"]
    assert saved["rows"][-1]["wer"] == heard["rows"][-1]["wer"] > 0
    assert str(tiny_network) not in Path("saved/recipe.toml").read_text()


def test_the_script_makes_what_the_recipe_of_lattices_reads(fetched, make_lattices, write, cli):
    assert "make_lattices.py" in cli("run", "librispeech/lattices").err
    make_lattices(LATTICES / "tune", LATTICES / "eval")
    write("mine.toml", with_one_method("librispeech/lattices").partition("[conditions.1-best]")[0])
    first_pass = cli("run", "mine.toml", "--json").json["first_pass"]
    own = asrlm.wer(LATTICES / "eval/reference.txt", LATTICES / "eval/first-pass.txt")
    assert first_pass["wer"] == own.wer


def test_the_script_has_the_settings_of_our_lattices(shared, make_lattices, write, tmp_path):
    """The first recording only brings the decoder to the state that ours had."""
    ours, ids = shared / "librispeech/lattices/eval", ["4446-2271-0001", "4446-2271-0002"]
    for name in (f"{utterance}.flac" for utterance in ids):
        sound = shared / "librispeech/audio/test-clean/4446/2271" / name
        write(f"audio/{name}", sound.read_bytes())
    make_lattices(tmp_path)
    made, kept = ((folder / f"slf/{ids[1]}.slf.gz").read_bytes() for folder in (tmp_path, ours))
    assert gzip.decompress(made) == gzip.decompress(kept)
    said = (tmp_path / "first-pass.txt").read_text().splitlines()
    assert said[1] in (ours / "first-pass.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("files", "cause"),
    [([], "no FLAC"), (["audio/a.flac"], "a.flac"), (["audio/a.flac", "slf/mine"], "exists")],
)
def test_the_script_refuses_bad_folders(files, cause, make_lattices, write, tmp_path, capsys):
    for name in files:
        write(name, "no sound")
    with pytest.raises(SystemExit, match="2"):
        make_lattices(tmp_path)
    assert cause in capsys.readouterr().err
