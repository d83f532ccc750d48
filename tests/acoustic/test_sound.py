"""From sound to words, with real networks from the Hugging Face hub."""

import json
import shutil
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly

import asrlm
from asrlm.acoustic import whisper, windows
from asrlm.core.progress import showing_progress
from tests.acoustic.tiny import weights

soundfile, torch, transformers = map(pytest.importorskip, ("soundfile", "torch", "transformers"))
pytest.importorskip("torchaudio")

WAV2VEC2, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-tiny"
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


@pytest.fixture(scope="module")
def tiny_network(tmp_path_factory):
    """wav2vec2's layout and frame rate, with few and random weights."""
    folder = tmp_path_factory.mktemp("network")
    config = transformers.Wav2Vec2Config(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
        conv_dim=(4, 4),
        conv_kernel=(40, 10),
        conv_stride=(40, 8),
        num_conv_pos_embeddings=4,
    )
    torch.manual_seed(0)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained(WAV2VEC2).save_pretrained(folder)
    return folder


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


def test_a_folder_holds_the_emissions_of_one_network(tmp_path, tiny_network):
    options = {"source": write_short(tmp_path), "save_emissions": tmp_path / "saved"}
    asrlm.decode(acoustic_model=tiny_network, **options)
    with pytest.raises(asrlm.AsrlmError, match="holds the emissions of"):
        asrlm.decode(**options)


def test_whisper_writes_distinct_hypotheses_with_their_log_probabilities(cli, clips):
    clip, whisper = clips[2], ["--acoustic-model", f"hf:{WHISPER}"]
    run = cli("decode", clip, *whisper, "--nbest", 4, "--keep-punctuation", "-o", "lists.jsonl")
    assert run.status == 0, run.err
    lines = list(map(json.loads, Path("lists.jsonl").read_text().splitlines()))
    scores = [line["scores"]["acoustic"] for line in lines]
    assert len({line["text"] for line in lines}) == 4
    assert scores == sorted(scores, reverse=True)

    processor = transformers.AutoProcessor.from_pretrained(
        WHISPER, language="en", task="transcribe"
    )
    network = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER)
    sound = processor(soundfile.read(clip)[0], sampling_rate=RATE, return_tensors="pt")
    with torch.inference_mode():
        heard = network.get_encoder()(sound.input_features)
        for line, score in zip(lines, scores, strict=True):
            tokens = torch.tensor([processor.tokenizer(" " + line["text"]).input_ids])
            logits = network(encoder_outputs=heard, decoder_input_ids=tokens[:, :-1]).logits
            forced = logits[0].log_softmax(-1).gather(1, tokens[0, 1:, None])[3:].sum()
            assert score == pytest.approx(float(forced), abs=0.01)


def test_whisper_gives_plain_words_to_a_model_and_none_for_silence(tmp_path, clips, references):
    soundfile.write(tmp_path / "zeros.wav", np.zeros(RATE), RATE)
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.001, RATE), RATE)
    utterance, files = clips[2].stem, [clips[2], tmp_path]
    lm = asrlm.train_ngram(references, order=2)
    result = asrlm.decode(files, acoustic_model=f"hf:{WHISPER}", lm=lm, weights=weights(0.1))
    assert asrlm.wer(references[utterance], result.best[utterance].text).errors <= 1
    assert result.best["zeros"].text == result.best["hiss"].text == ""
    with pytest.raises(asrlm.AsrlmError, match="no frames"):
        asrlm.decode(files, acoustic_model=f"hf:{WHISPER}", times=True)


def test_whisper_notes_a_text_that_is_cut_off_and_options_that_it_does_not_use(
    clips, monkeypatch, caplog
):
    monkeypatch.setattr(whisper, "SPARE_TOKENS", 2)
    monkeypatch.setattr(whisper, "TOKENS_PER_SECOND", 0)
    asrlm.decode(clips[2], acoustic_model=f"hf:{WHISPER}", beam=1, blank=0)
    assert "cut off" in caplog.text
    assert "--beam and --greedy are not used" in caplog.text
    assert "--blank and --frame-shift are for" in caplog.text
