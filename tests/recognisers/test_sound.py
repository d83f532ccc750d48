"""From sound to words, with real networks from the Hugging Face hub."""

import json
import shutil
import tracemalloc
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
from scipy.signal import resample_poly

import asrlm
from asrlm.core.progress import showing_progress
from asrlm.recognisers import windows
from asrlm.recognisers.recognition import Hearing

soundfile, transformers = map(pytest.importorskip, ("soundfile", "transformers"))
pytest.importorskip("torchaudio")

WAV2VEC2 = "facebook/wav2vec2-base-960h"
RATE = 16000


@pytest.fixture(scope="module")
def tree(shared):
    return shared / "librispeech/audio"


@pytest.fixture(scope="module")
def clips(tree):
    """The shortest files first."""
    return sorted(tree.rglob("*.flac"), key=lambda file: soundfile.info(file).frames)


@pytest.fixture(scope="module")
def references(tree):
    return asrlm.read_transcripts(tree)


def test_one_command_takes_a_librispeech_tree_to_a_wer(cli, shared, clips, references, write):
    """The files are intact but for two; and what was saved decodes again with no network."""
    ids = [clip.stem for clip in clips[:3]]
    for clip in clips[:3]:
        write(f"tree/1/2/{clip.name}", clip.read_bytes())
    write("tree/1/2/0-empty.flac", b"")
    write("tree/1/2/5-cut.flac", clips[3].read_bytes()[:20000])
    lines = [*(f"{u} {references[u]}" for u in ids), "0-empty ONE", "5-cut TWO WORDS"]
    write("tree/1/2/1-2.trans.txt", "\n".join(lines))

    run = cli("decode", "tree", "--save-emissions", "saved", "-o", "out.txt", "--json")
    result = json.loads(run.out)
    assert run.status == 2
    assert "0-empty.flac: the file is empty" in run.err
    assert "5-cut.flac: damaged" in run.err
    assert sorted(result["failures"]) == ["0-empty", "5-cut"]
    assert sorted(asrlm.read_transcripts("out.txt")) == sorted(ids)
    assert result["deletions"] == 3
    assert result["errors"] <= 5
    assert cli("decode", "saved", "--json").json["best"] == result["best"]

    with np.load(shared / "librispeech/emissions/eval/emissions.npz") as published:
        for utterance in set(ids) & set(published):
            ours = np.load(f"saved/{utterance}.npy")
            assert np.exp(ours) == pytest.approx(
                np.exp(published[utterance].astype(float)), abs=0.01
            )


def test_other_rates_channels_and_codecs_give_the_same_words_and_silence_none(tmp_path, clips):
    samples = soundfile.read(clips[8])[0]
    stereo = resample_poly(samples, 441, 160)[:, None] * [0.2, 0.9]
    shutil.copy(clips[8], tmp_path / "original.flac")
    soundfile.write(tmp_path / "stereo.wav", stereo, 44100)
    soundfile.write(tmp_path / "coded.mp3", stereo, 44100)
    soundfile.write(tmp_path / "zeros.wav", np.zeros(RATE), RATE)
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.001, RATE), RATE)
    soundfile.write(tmp_path / "click.wav", [0, 0.5, 0], RATE)
    texts = asrlm.decode(tmp_path).transcripts
    assert len(texts["original"].split()) > 5
    assert all(
        asrlm.wer(texts["original"], texts[name]).errors <= 1 for name in ("stereo", "coded")
    )
    assert [texts[name] for name in ("zeros", "hiss", "click")] == [""] * 3


def test_windows_join_into_the_words_and_times_of_the_whole(clips, monkeypatch):
    clip = next(clip for clip in clips if soundfile.info(clip).duration > 7)
    [whole] = asrlm.decode(clip, times=True).words.values()
    monkeypatch.setattr(windows, "WHOLE_SECONDS", 7)
    monkeypatch.setattr(windows, "STEP_SECONDS", 2)
    [joined] = asrlm.decode(clip, times=True).words.values()
    assert [word.word for word in joined] == [word.word for word in whole]
    assert [word.start for word in joined] == pytest.approx(
        [word.start for word in whole], abs=0.05
    )


def test_a_long_recording_is_never_in_memory_whole(tmp_path, tiny_network):
    minutes, path, seconds = 20, tmp_path / "long.wav", []
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for minute in range(minutes):
            file.write(np.random.default_rng(minute).normal(0, 0.1, 60 * RATE))
    options = {"acoustic_model": tiny_network, "beam": 1, "save_emissions": tmp_path / "e.npz"}
    asrlm.decode(write_short(tmp_path), **options)  # so that imports are not counted

    def display(task, total):
        return nullcontext(seconds.append if total == 60 * minutes else lambda amount: None)

    tracemalloc.start()
    with showing_progress(display):
        asrlm.decode(path, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * minutes * 60 * RATE * 4  # its samples as float32
    assert (sum(seconds), len(seconds) > minutes) == (60 * minutes, True)
    assert np.load(tmp_path / "e.npz")["long"].shape == (
        pytest.approx(minutes * 60 * 50, abs=1),
        32,
    )


def write_short(folder):
    soundfile.write(folder / "short.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    return folder / "short.wav"


def write_set(folder, **seeds):
    folder.mkdir(exist_ok=True)
    for name, seed in seeds.items():
        soundfile.write(
            folder / f"{name}.wav", np.random.default_rng(seed).normal(0, 0.1, RATE), RATE
        )
    return folder


def test_a_folder_holds_the_emissions_of_one_network_and_one_set(tmp_path, tiny_network):
    saved, first = tmp_path / "saved", write_set(tmp_path / "a", u1=1, u2=2)
    save = partial(asrlm.decode, acoustic_model=tiny_network, save_emissions=saved, beam=1)
    save(first)
    files = {file: file.read_bytes() for file in saved.iterdir()}
    assert not any(str(tmp_path.parent).encode() in data for data in files.values())

    retrained = shutil.copytree(tiny_network, tmp_path / tiny_network.name)
    save(first, acoustic_model=retrained)  # so far, only moved
    network = transformers.AutoModelForCTC.from_pretrained(tiny_network)
    network.lm_head.weight.data *= 2
    network.save_pretrained(retrained)
    with pytest.raises(asrlm.AsrlmError, match="another network"):
        save(first, acoustic_model=retrained)
    for seeds in ({"u1": 3}, {"u1": 1, "u2": 3}, {"u3": 3}, {"u1": 1, "u3": 3}):
        with pytest.raises(asrlm.AsrlmError, match="other sound"):
            save(write_set(Path(mkdtemp(dir=tmp_path)), **seeds))
    assert {file: file.read_bytes() for file in saved.iterdir()} == files

    save(first / "u1.wav")
    (saved / "u2.npy").unlink()  # as after an interruption
    save(write_set(first, u3=3))
    assert list(asrlm.decode(saved, beam=1).best) == ["u1", "u2", "u3"]
    (saved / ".sources.json").unlink()
    with pytest.raises(asrlm.AsrlmError, match="no record"):
        save(first)


def test_a_second_run_cannot_save_to_a_folder_that_is_being_filled(
    tmp_path, tiny_network, monkeypatch
):
    """It starts before the first has written any emissions that would show whose folder it is."""
    save = partial(asrlm.decode, acoustic_model=tiny_network, save_emissions=tmp_path / "saved")
    other, into = write_set(tmp_path / "b", u1=2), Hearing.into

    def interrupted(*arguments):
        monkeypatch.undo()
        with pytest.raises(asrlm.AsrlmError, match="another run is writing here"):
            save(other, beam=1)
        return into(*arguments)

    monkeypatch.setattr(Hearing, "into", interrupted)
    save(write_set(tmp_path / "a", u1=1), beam=1)
    with pytest.raises(asrlm.AsrlmError, match="other sound"):
        save(other, beam=1)


def test_sound_is_tuned_and_compared_as_its_saved_emissions_are(cli, tmp_path, tiny_network, write):
    for name, seeds in (("dev", {"d1": 1, "d2": 2}), ("test", {"t1": 3, "t2": 4})):
        write_set(tmp_path / name, **seeds)
        write(f"{name}.txt", "".join(f"{utterance} RED FOX\n" for utterance in seeds))
        asrlm.decode(name, acoustic_model=tiny_network, save_emissions=f"{name}.npz", beam=1)
    asrlm.train_ngram(["RED FOX"], order=1, smoothing="additive").save("m.arpa")
    network, tuning = ["--acoustic-model", tiny_network], ["--ref", "dev.txt", "--json"]
    assert cli("tune", "dev", *network, *tuning).json == cli("tune", "dev.npz", *tuning).json

    keys = 'dev_ref="dev.txt"\ntest_ref="test.txt"\nlist_size=3\n'
    sets = {
        "saved": ("dev.npz", "test.npz"),
        "heard": ("dev", "test"),
        "mixed": ("dev.npz", "test"),
    }
    recipe = '[[models]]\nlm="m.arpa"\n'
    for name, (dev, test) in sets.items():
        recipe += f'[conditions.{name}]\ndev="{dev}"\ntest="{test}"\n{keys}'
        recipe += f"acoustic_model='{tiny_network}'\n" * (name != "saved")
    results = cli("run", write("r.toml", recipe), "--data", ".", "--json").json
    assert results["conditions"]["heard"] == results["conditions"]["saved"]
    assert results["conditions"]["mixed"] == results["conditions"]["saved"]
    assert {"test", tiny_network.name} <= results["provenance"]["input_sha256"].keys()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("decode set --ref other.txt", "other.txt"),
        ("decode set --dev set --dev-ref ref.txt --ref other.txt", "other.txt"),
        ("decode set --column-weight old_lm=1", "unknown score column"),
        ("decode set --recombine", "recombining is for n-best lists"),
        ("decode set -o set/u1.wav", "would replace an input"),
        ("tune set --ref other.txt", "other.txt"),
        ("tune set --ref ref.txt --lm absent.arpa", "absent.arpa"),
        ("rescore set --lm m.arpa", "0 LM weight(s)"),
        ("rescore set --column-weight old_lm=1", "unknown score column"),
        (
            "compare --lm m.arpa --dev set --dev-ref ref.txt --test set --test-ref other.txt",
            "other",
        ),
    ],
)
def test_a_bad_request_is_refused_before_the_network_runs(
    cli, tmp_path, tiny_network, write, model_m, monkeypatch, command, message
):
    write_set(tmp_path / "set", u1=1)
    write("ref.txt", "u1 A\n")
    write("other.txt", "u2 A\n")
    monkeypatch.setattr(Hearing, "into", lambda *_: pytest.fail("the network ran"))
    run = cli(*command.split(), "--acoustic-model", tiny_network)
    assert (run.status, message in run.err) == (2, True), run.err


def test_an_architecture_with_no_search_is_refused_with_those_that_have_one(tmp_path):
    transformers.Speech2TextConfig().save_pretrained(tmp_path / "network")
    with pytest.raises(asrlm.AsrlmError, match=r"'speech_to_text'.*CTC.*TDT.*Whisper"):
        asrlm.decode(write_short(tmp_path), acoustic_model=tmp_path / "network")


def test_a_dev_set_is_read_whole(tmp_path, tiny_network, write):
    dev, references = write_set(tmp_path / "dev", u1=1), {"u1": "a", "u2": "b"}
    write("dev/u2.wav", b"")
    with pytest.raises(asrlm.AsrlmError, match=r"u2\.wav: the file is empty"):
        asrlm.decode(dev / "u1.wav", acoustic_model=tiny_network, dev=dev, dev_ref=references)


def test_a_tree_that_lacks_a_recording_gives_no_wer_of_the_rest(tmp_path, tiny_network, write):
    decode = partial(asrlm.decode, write_set(tmp_path / "tree", u1=1), acoustic_model=tiny_network)
    write("tree/1.trans.txt", "u1 ONE\nu2 TWO WORDS\n")
    assert decode().evaluation is None
    assert decode(missing="deleted").evaluation.reference_words == 3


@pytest.mark.parametrize("option", [{"blank": 0}, {"frame_shift": 0.04}, {"labels": ["_", "a"]}])
def test_options_for_emissions_are_refused_with_sound(tmp_path, tiny_network, option):
    with pytest.raises(asrlm.AsrlmError, match="is for emissions, and these are sound"):
        asrlm.decode(write_short(tmp_path), acoustic_model=tiny_network, **option)


def test_a_tokeniser_that_lowers_its_text_is_obeyed(tmp_path, tiny_network):
    folder, sound = shutil.copytree(tiny_network, tmp_path / "network"), write_short(tmp_path)
    transformers.AutoTokenizer.from_pretrained(folder, do_lower_case=True).save_pretrained(folder)
    upper, lower = (
        asrlm.decode(sound, acoustic_model=network, beam=1).best["short"].text
        for network in (tiny_network, folder)
    )
    assert lower == upper.lower() != upper


def test_sound_that_is_too_short_for_the_network_has_no_words(tmp_path):
    folder = tmp_path / "network"
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    sizes |= {"intermediate_size": 8, "subsampling_conv_channels": 4}
    config = transformers.LasrCTCConfig(vocab_size=32, encoder_config=sizes)
    transformers.LasrForCTC(config).save_pretrained(folder)
    transformers.LasrFeatureExtractor().save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(WAV2VEC2).save_pretrained(folder)
    for length in (1, 800, 1600, 2400, 3200):
        noise = np.random.default_rng(0).normal(0, 0.1, length)
        soundfile.write(tmp_path / f"{length}.wav", noise, RATE)
    result = asrlm.decode(tmp_path, acoustic_model=folder, beam=1)
    assert (result.best["1"].text, result.best["800"].text, len(result.best)) == ("", "", 5)
