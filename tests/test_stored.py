"""Files that a release wrote open in every later one. `stored/README.md` lists the samples."""

import csv
import json
import math
import re
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.experiment.recipe import read_recipe
from asrlm.formats.audio import Recording
from asrlm.recognisers.encoders import EncoderDecoder
from asrlm.recognisers.saved_set import SavedSet
from asrlm.report.ownership import result_folder
from tests.samples import LN_10
from tests.stored.formulas import FORMULAS, STORED, ln_p
from tests.surface import key_paths

SENTENCES = ["red fox", "fox red red red", "red owl", ""]
NEWER = 9


@pytest.fixture(autouse=True)
def copies(cli):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def skip_without_extra(name):
    if name.endswith(".safetensors"):
        pytest.importorskip("torch")


@pytest.mark.parametrize("name", FORMULAS)
def test_a_model_scores_by_its_formula(name):
    skip_without_extra(name)
    expected = [ln_p(FORMULAS[name], sentence) for sentence in SENTENCES]
    assert asrlm.load_model(name).score(SENTENCES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "tokens"), [("characters.asrlm", 8), ("subwords.asrlm", 4)])
def test_a_model_of_pieces_keeps_what_cuts_them(name, tokens):
    """Each of the tokens was seen once, and `<unk>` never."""
    expected = tokens * math.log(2 / (2 * tokens + 1))
    assert asrlm.load_model(name).score(["fox red"]) == pytest.approx([expected])


def test_the_hmm_keeps_its_tags():
    assert asrlm.load_model("tagger.hmm").tag("red fox") == ["A", "N"]


@pytest.mark.parametrize(
    ("name", "lm_names", "scale", "calibration"),
    [
        ("weights.json", (), None, {}),
        ("weights-2.json", ("bigram.asrlm",), 0.125, {"bias": -0.5, "posterior": 0.75}),
    ],
)
def test_lists_and_weights_give_each_total(name, lm_names, scale, calibration):
    weights = asrlm.read_weights(name)
    assert (weights.lm_names, weights.posterior_scale) == (lm_names, scale)
    assert weights.calibration == calibration
    result = asrlm.rescore("lists.jsonl", lm="bigram.asrlm", weights=name)
    # acoustic + 0.25 old_lm + 2 ln P - 0.5 words - 3 OOVs
    assert {h.text: h.score for h in result.ranking("u1")} == pytest.approx(
        {
            "fox red": -10 + 0.25 * -1 + 2 * -2.4 * LN_10 - 1,
            "red fox": -12 + 0.25 * -9 + 2 * -0.9 * LN_10 - 1,
            "red éowl": -13 + 0.25 * -5 + 2 * -2.0 * LN_10 - 1 - 3,
            "": -math.inf,
        }
    )


@pytest.mark.parametrize("name", ["emissions", "emissions.npz"])
def test_emissions_keep_their_ids_labels_blank_and_frame_length(name):
    """The frames, of 40 ms, are `red`, the blank, and `fox` at 0.75 or `red` at 0.25."""
    result = asrlm.decode(name, times=True)
    assert result.best == {"a/1": asrlm.Choice("red fox", pytest.approx(math.log(0.75)))}
    assert [word.start for word in result.words["a/1"]] == pytest.approx([0, 0.08])


def test_an_encoders_output_keeps_its_pieces():
    """Frames `[[1, 2]]` from 0 to 1.5 s, then silence, then `[[3, 4], [5, 6]]` from 2 to 3 s."""
    pytest.importorskip("torch")
    pieces = [(*p[:2], p.output.tolist()) for p in EncoderDecoder.read(Path("encoded.safetensors"))]
    assert pieces == [(0, 1.5, [[1, 2]]), (2, 3, [[3, 4], [5, 6]])]
    make_newer(Path("encoded.safetensors"))
    with pytest.raises(asrlm.AsrlmError, match="Upgrade asrlm"):
        EncoderDecoder.read(Path("encoded.safetensors"))


def test_the_recipe_runs_and_its_results_keep_their_keys_and_values(cli):
    stored, new = (
        json.loads(Path("results.json").read_text()),
        cli("run", "recipe.toml", "--data", ".", "--json").json,
    )
    for results in (stored, new):
        del results["provenance"]["settings"]  # a record of the run, in the code's own terms
        assert (results["format_version"], results["first_pass_wer"]) == (1, 1)
        # Add-one gives each of the three tokens (1 + 1) / (3 + 4), and the bigram 10^-0.3.
        assert {row["name"]: row["perplexity"] for row in results["rows"]} == pytest.approx(
            {"add one": 7 / 2, "bigram": 10**0.3, "both": 10**0.3}
        )
        assert results["rows"][1]["wer"] == results["oracle_wer"] == 0
    assert key_paths(stored) <= key_paths(new)
    before, now = (
        list(csv.DictReader(Path(folder, "results.csv").read_text().splitlines()))
        for folder in (".", "out/recipe")
    )
    assert before[0].keys() <= now[0].keys()
    assert [(r["name"], r["errors"]) for r in before] == [(r["name"], r["errors"]) for r in now]


def test_the_recipe_for_sound_reads_emissions_or_else_audio(cli, write):
    """Without the full stop, the likeliest text of the emissions is the reference."""
    write("spoken.txt", "a/1 red fox.\n")
    write("names.txt", "fox\n")
    results = cli("run", "recipe-sound.toml", "--data", ".", "--json").json
    assert [(row["name"], row["errors"]) for row in results["rows"]] == [
        ("letters", 0),
        ("bigram", 0),
    ]
    Path("emissions.npz").unlink()
    Path("audio").mkdir()
    experiment, _, _ = read_recipe("recipe-sound.toml", ".")
    [heard] = experiment.conditions.values()
    assert (heard.test, str(heard.options.acoustic_model)) == (Path("audio"), "hf:example/ctc")
    assert (experiment.baseline, heard.options.hot_words) == ("letters", Path("names.txt"))


def make_newer(path):
    data = path.read_bytes()
    if path.suffix == ".asrlm":
        path.write_bytes(data[:8] + struct.pack("<I", NEWER) + data[12:])
    elif path.suffix == ".hmm":
        arrays = {**np.load(path), "asrlm_hmm_version": NEWER}
        with path.open("wb") as file:
            np.savez(file, **arrays)
    else:
        newer, found = re.subn(rb"(format_version\W+)1", rb"\g<1>%d" % NEWER, data)
        assert found == 1
        path.write_bytes(newer)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        *[(name, f"predict --lm {name}") for name in FORMULAS],
        ("weights.json", "rescore lists.jsonl --lm bigram.asrlm --weights weights.json"),
        ("recipe.toml", "run recipe.toml --data ."),
        ("emissions/labels.json", "decode emissions"),
        ("emissions.labels.json", "decode emissions.npz"),
    ],
)
def test_a_newer_version_is_refused_by_name(cli, name, command):
    skip_without_extra(name)
    make_newer(Path(name))
    status, out, err = cli(*command.split())
    assert (status, out) == (2, "")
    assert re.search(rf"{name}: .*version (is )?{NEWER}.* Upgrade asrlm", err)


def test_the_records_of_a_folder(tmp_path):
    folder = tmp_path / "records"
    with result_folder(folder, ["a.txt"], []) as results, pytest.raises(asrlm.AsrlmError):
        results.check([".sources.json"])
    (folder / "u1.npy").touch()
    sound = {"u1": Recording(folder / "a.txt")}
    assert SavedSet.of("n", sound).joined_to(folder).recordings.keys() == {"u1"}
    with pytest.raises(asrlm.AsrlmError, match="another network"):
        SavedSet.of("m", sound).joined_to(folder)
