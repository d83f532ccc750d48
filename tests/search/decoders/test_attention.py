"""Whisper's search, with tiny random networks and with whisper-tiny."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.recognisers import AcousticModel, whisper_decoder
from asrlm.recognisers.whisper import Prompt, Whisper
from asrlm.search.decoders import attention
from tests.search.ctc.tiny import weights
from tests.search.decoders import tiny
from tests.search.decoders.tiny import (
    RATE,
    all_texts,
    features,
    noise,
    soundfile,
    torch,
    transformers,
)

WHISPER = "openai/whisper-tiny"


def heard(sound, **options):
    return asrlm.decode(sound, acoustic_model=f"hf:{WHISPER}", **options)


def errors(reference, text):
    return asrlm.wer(reference, text, normalise="punctuation")


@pytest.fixture(scope="module")
def clips(shared):
    """The shortest files first."""
    files = (shared / "librispeech/audio").rglob("*.flac")
    return sorted(files, key=lambda file: soundfile.info(file).frames)


@pytest.fixture(scope="module")
def references(shared):
    return asrlm.read_transcripts(shared / "librispeech/audio")


@pytest.mark.parametrize("seed", range(2))
def test_an_unbounded_beam_finds_every_text_with_its_best_score(tmp_path, seed):
    network = tiny.whisper(folder := tmp_path / "network", seed, 4)
    expected = tiny.best_sequences(network, features(folder, sound := noise(tmp_path / "u.wav", 1)))
    assert all_texts(sound, folder) == pytest.approx(expected, abs=1e-3)


def test_a_beam_of_one_is_the_greedy_text_of_transformers_as_it_is_written(clips):
    processor = transformers.AutoProcessor.from_pretrained(WHISPER)
    network = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER)
    ours = heard(clips[5:8], beam=1, language="en").transcripts
    for clip in clips[5:8]:
        tokens = network.generate(features(WHISPER, clip).input_features, language="en")
        assert ours[clip.stem] == processor.decode(tokens[0], skip_special_tokens=True).strip()
    assert any("." in text for text in ours.values())


def test_lists_hold_distinct_texts_with_their_log_probabilities(cli, clips):
    clip, whisper = clips[2], ["--acoustic-model", f"hf:{WHISPER}"]
    run = cli("decode", clip, *whisper, "--nbest", 4, "-o", "lists.jsonl")
    assert run.status == 0, run.err
    lines = list(map(json.loads, Path("lists.jsonl").read_text().splitlines()))
    scores = [line["scores"]["acoustic"] for line in lines]
    assert len({line["text"] for line in lines}) == 4
    assert scores == sorted(scores, reverse=True)

    processor = transformers.AutoProcessor.from_pretrained(
        WHISPER, language="en", task="transcribe"
    )
    network = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER)
    with torch.inference_mode():
        states = network.get_encoder()(features(WHISPER, clip).input_features)
        for line, score in zip(lines, scores, strict=True):
            tokens = torch.tensor([processor.tokenizer(" " + line["text"]).input_ids])
            logits = network(encoder_outputs=states, decoder_input_ids=tokens[:, :-1]).logits
            forced = logits[0].log_softmax(-1).gather(1, tokens[0, 1:, None])[3:].sum()
            assert score == pytest.approx(float(forced), abs=0.01)


def test_a_model_does_not_end_a_text_early_and_silence_has_none(
    tmp_path, clips, references, books_4gram
):
    """Whisper-tiny nearly ends this one after `Saturday, August 15th.`"""
    soundfile.write(tmp_path / "zeros.wav", np.zeros(RATE), RATE)
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.001, RATE), RATE)
    [clip] = [clip for clip in clips if clip.stem == "260-123286-0000"]
    best = heard([clip, tmp_path], lm=books_4gram, weights=weights(0.1)).best
    assert errors(references[clip.stem], best[clip.stem].text).deletions <= 1
    assert best["zeros"].text == best["hiss"].text == ""


def scripted(tmp_path, monkeypatch, following):
    """The best text with a unigram, where `following(text)` is P of ` a`, `,` and the end."""
    tiny.whisper(folder := tmp_path / "network", tokens=14)
    ids = [tiny.WHISPER_TOKENS.index(name) for name in ("Ġa", ",", "<|endoftext|>")]
    spellings, texts = {ids[0]: "a", ids[1]: ","}, {}

    def answer(memory, rows, tokens):
        before = texts.get(memory, [""])
        texts[memory] = [
            before[r] + spellings.get(t, "") for r, t in zip(rows, tokens, strict=True)
        ]
        scores = np.full((len(rows), len(tiny.WHISPER_TOKENS)), -np.inf, np.float32)
        scores[:, ids] = np.log(np.maximum([following(text) for text in texts[memory]], 1e-20))
        return scores

    monkeypatch.setattr(whisper_decoder, "answer", lambda _, asked: [answer(*q) for q in asked])
    model = asrlm.train_ngram(["a b"], smoothing="additive", order=1)
    sound = noise(tmp_path / "u.wav", 1)
    return asrlm.decode(sound, acoustic_model=folder, lm=model, weights=weights(1)).best["u"].text


def test_a_text_ends_only_where_the_network_would_end_it(tmp_path, monkeypatch):
    """The second word has the odds 6 to 4, and the model would charge it more than that."""
    table = {"": (1, 0, 0), "a": (0.6, 0, 0.4)}
    assert scripted(tmp_path, monkeypatch, lambda text: table.get(text, (0, 0, 1))) == "a a"


def test_punctuation_that_costs_a_model_nothing_does_not_replace_the_words(tmp_path, monkeypatch):
    """From the eighth token on, commas alone are likelier than the words."""

    def following(text):
        if len(text) == 12:
            return 0, 0, 1
        if not text:
            return 0.75, 0.25, 0
        return (0, 1, 0) if text[0] == "," else (0.85, 0, 0)

    assert scripted(tmp_path, monkeypatch, following).split() == ["a"] * 12


def test_a_hot_word_is_not_repeated_for_its_bonus(clips, references):
    """In place of the first, fourteen times `Alexander` costs 31 nats, and would earn 112."""
    chosen = [clip for clip in clips if clip.stem in ("260-123286-0001", "4446-2271-0000")]
    best = heard(chosen, hot_words=["Mainhall", "Alexander"], beam=10).best
    assert [errors(references[u], choice.text).errors for u, choice in best.items()] == [0, 0]


def test_a_name_that_is_misheard_every_time_may_be_mended_every_time():
    assert not attention._is_padded("kaldi or kaldi or kaldi", "caldi or caldy or caldi")
    assert attention._is_padded("kaldi or kaldi or kaldi", "this")


def test_whisper_ends_its_own_text_however_many_tokens_a_second_it_takes(
    clips, references, monkeypatch
):
    monkeypatch.setattr(attention, "SPARE_TOKENS", 2)
    monkeypatch.setattr(attention, "TOKENS_PER_SECOND", 0)
    [best] = heard(clips[2], beam=1).best.values()
    assert errors(references[clips[2].stem], best.text).errors <= 1


def test_sound_whose_text_does_not_fit_the_decoder_is_split(clips, references, monkeypatch):
    clip = next(clip for clip in clips if soundfile.info(clip).duration > attention.SHORTEST_SPLIT)
    recogniser, words = Whisper(f"hf:{WHISPER}"), references[clip.stem].split()
    recogniser.network.config.max_target_positions = 4 + len(words) - 1
    monkeypatch.setattr(AcousticModel, "recogniser", recogniser)
    assert errors(references[clip.stem], heard(clip, beam=1).best[clip.stem].text).deletions <= 1


def test_the_lists_of_a_long_recording_join_those_of_its_pieces(tmp_path):
    tiny.whisper(folder := tmp_path / "network", tokens=1)
    sound = noise(tmp_path / "u.wav", 1.5)
    samples, found = (
        soundfile.read(sound)[0],
        all_texts(sound, folder, save_emissions=tmp_path / "kept"),
    )
    pieces = Whisper(folder).read(tmp_path / "kept/u.safetensors")
    assert (len(pieces), pieces[0].start, pieces[0].stop, pieces[1].stop) == (
        2,
        0,
        pieces[1].start,
        1.5,
    )
    halves = []
    for half in np.split(samples, [round(pieces[0].stop * RATE)]):
        soundfile.write(tmp_path / "half.wav", half, RATE)
        halves.append(all_texts(tmp_path / "half.wav", folder))
    assert found["a b"] == pytest.approx(halves[0]["a"] + halves[1]["b"], abs=1e-3)


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 4}
    sizes = {f"{half}_{k}": size for half in ("encoder", "decoder") for k, size in sizes.items()}
    config = transformers.WhisperConfig(
        d_model=4, max_target_positions=8, decoder_start_token_id=50258, **sizes
    )
    torch.manual_seed(0)
    transformers.WhisperForConditionalGeneration(config).save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    transformers.AutoProcessor.from_pretrained(WHISPER).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("file", "saved", "told", "expected"),
    [
        ("config", {}, None, "<|fr|><|transcribe|>"),
        ("config", {"forced_decoder_ids": [[1, 50261], [2, 50358]]}, None, "<|de|><|translate|>"),
        ("generation_config", {"language": "german"}, None, "<|de|><|transcribe|>"),
        ("generation_config", {"language": "german"}, "pt-BR", "<|pt|><|transcribe|>"),
        (
            "generation_config",
            {"language": "<|de|>", "task": "translate"},
            None,
            "<|de|><|translate|>",
        ),
        ("generation_config", {"task": "translate"}, None, "<|fr|><|translate|>"),
    ],
)
def test_whisper_is_told_the_language_given_or_what_its_folder_saves(
    multilingual, tmp_path, file, saved, told, expected
):
    """The language that it hears is French."""
    folder = shutil.copytree(multilingual, tmp_path / "network")
    if file == "generation_config":
        transformers.GenerationConfig.from_pretrained(WHISPER).save_pretrained(folder)
    path = folder / f"{file}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | saved))
    tokenizer = (recogniser := Whisper(folder)).tokenizer
    french = np.arange(len(tokenizer)) == tokenizer.convert_tokens_to_ids("<|fr|>")
    prompt = "".join(tokenizer.convert_ids_to_tokens(Prompt(recogniser, told).tokens(french)))
    assert prompt == f"<|startoftranscript|>{expected}<|notimestamps|>"


def test_the_language_reaches_the_search_and_an_unknown_one_is_refused(multilingual, tmp_path):
    sound = noise(tmp_path / "u.wav", 1)
    english, german = (
        asrlm.decode(sound, acoustic_model=multilingual, beam=1, language=code).best["u"].score
        for code in ("en", "de")
    )
    assert english != german
    opened = asrlm.read_hypotheses(sound, acoustic_model=multilingual, beam=1)
    assert asrlm.rescore(opened, language="de").best["u"].score == german
    with pytest.raises(asrlm.AsrlmError, match="no token for 'zu'"):
        asrlm.decode(sound, acoustic_model=multilingual, language="zu")
    tiny.whisper(tmp_path / "english")
    with pytest.raises(asrlm.AsrlmError, match="only English"):
        asrlm.decode(sound, acoustic_model=tmp_path / "english", language="de")


def test_the_text_stays_as_written_and_errors_are_counted_on_normalised_text(cli, clips, write):
    [clip] = [clip for clip in clips if clip.stem == "260-123286-0000"]
    decode = ["decode", clip, "--acoustic-model", f"hf:{WHISPER}", "--beam", 1, "--json"]
    reference = write(
        "ref.txt",
        f"{clip.stem} SATURDAY AUGUST FIFTEENTH THE SEA UNBROKEN ALL ROUND NO LAND IN SIGHT",
    )
    english, written = (
        cli(*decode, "--ref", reference, *more).json
        for more in (["--language", "en"], ["--keep-punctuation"])
    )
    assert english["best"][clip.stem]["text"].startswith("Saturday, August 15th")
    assert ("whisper" in english["signature"], "whisper" in written["signature"]) == (True, False)
    assert english["errors"] + 3 <= written["errors"]
