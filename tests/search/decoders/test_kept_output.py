"""An encoder hears each recording once, and a decoder searches no more than it must."""

import json
from functools import partial

import pytest

import asrlm
from asrlm.recognisers.transducer import Transducer
from asrlm.search.decoders.space import DecoderSpace
from tests.search.decoders.tiny import noise, parakeet


@pytest.fixture
def network(tmp_path):
    parakeet(tmp_path / "network", "TDT", seed=1)
    return tmp_path / "network"


@pytest.fixture
def heard(monkeypatch):
    """How many windows each call of the encoder had."""
    sizes, hear = [], Transducer.hear
    monkeypatch.setattr(Transducer, "hear", lambda *a: sizes.append(len(a[1])) or hear(*a))
    return sizes


def write_set(folder, seeds):
    folder.mkdir()
    for seed in seeds:
        noise(folder / f"u{seed}.wav", 0.5, seed)
    folder.with_suffix(".txt").write_text("".join(f"u{seed} a ab a\n" for seed in seeds))
    return folder


def test_saved_output_resumes_and_decodes_with_no_sound(tmp_path, network, heard):
    sound, saved = write_set(tmp_path / "set", range(3)), tmp_path / "saved"
    decode = partial(asrlm.decode, acoustic_model=network)
    first = decode(sound, save_emissions=saved).transcripts
    (saved / "u1.safetensors").unlink()  # as after an interruption
    assert decode(sound, save_emissions=saved).transcripts == first
    assert decode(saved).transcripts == first
    assert heard == [3, 1]
    for files in ([saved / "u0.safetensors"], sorted(saved.glob("*.safetensors"))):
        with pytest.raises(asrlm.AsrlmError, match="Give its folder"):
            decode(files)

    parakeet(tmp_path / "other", "TDT", seed=2)
    for source, keep in ((saved, None), (sound, saved)):
        with pytest.raises(asrlm.AsrlmError, match="another network"):
            decode(source, acoustic_model=tmp_path / "other", save_emissions=keep)
    (saved / "u1.safetensors").write_bytes(b"cut")
    with pytest.raises(asrlm.AsrlmError, match=r"u1\.safetensors: it is damaged"):
        decode(saved)


def test_bfloat16_is_near_float32_and_is_kept_apart(tmp_path, network):
    sound, saved = write_set(tmp_path / "set", [0]), tmp_path / "saved"
    half = f"hf:{network}:precision=bfloat16"
    rough = asrlm.decode(sound, acoustic_model=half, save_emissions=saved).best["u0"].score
    exact = asrlm.decode(sound, acoustic_model=network).best["u0"].score
    assert exact != rough == pytest.approx(exact, abs=0.3)
    with pytest.raises(asrlm.AsrlmError, match="another precision"):
        asrlm.decode(saved, acoustic_model=network)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"save_emissions": "e.npz"}, "Name a folder"), ({"beam": 100}, "at most 16 hypotheses")],
)
def test_what_cannot_be_done_is_refused_before_the_network_runs(
    tmp_path, network, heard, monkeypatch, options, message
):
    monkeypatch.setattr("asrlm.search.sources.sound.MOST_SCORES", 64)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.decode(write_set(tmp_path / "set", [0]), acoustic_model=network, **options)
    assert not heard


def test_an_experiment_hears_once_and_searches_three_times_for_a_row(
    cli, tmp_path, network, heard, monkeypatch, write
):
    write_set(tmp_path / "dev", range(3)), write_set(tmp_path / "test", range(3, 5))
    write("text.txt", "a ab a\nab a\na a abb\n")
    beams, search = [], DecoderSpace.search
    monkeypatch.setattr(DecoderSpace, "search", lambda *a: beams.append(a[0].beam) or search(*a))

    def run(smoothing):
        sets = ["--dev", "dev", "--dev-ref", "dev.txt", "--test", "test", "--test-ref", "test.txt"]
        sound = ["--acoustic-model", f"hf:{network}:precision=bfloat16", "--beam", 4]
        models = ["--train", "text.txt", "--order", 2, "--smoothing", smoothing]
        return cli("compare", *sets, *sound, *models, "-o", "out", "--json")

    first = run("witten-bell")
    assert (heard, beams.count(1), set(beams)) == ([3, 2], 2, {1, 4})
    assert beams.count(4) <= 2 + 3 + 3  # with no feature; the row; the word bonus alone
    provenance = json.loads((tmp_path / "out/results.json").read_text())["provenance"]
    assert provenance["precision"] == {"acoustic_model": "bfloat16"}
    second = run("witten-bell,additive")
    assert (heard, "1 of 2 stages come from the cache" in second.err) == ([3, 2], True)
    assert second.json["rows"][0]["errors"] == first.json["rows"][0]["errors"]
