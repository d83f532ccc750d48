import pytest

import asrlm
from tests.samples import jsonl


@pytest.mark.parametrize(
    "text",
    [
        "<|startoftranscript|><|en|><|0.00|> red fox<|1.00|><|endoftext|>",
        "</s><s>red fox</s><pad><pad>",
        "[SPEAKER_00]: red <eps> fox <sos/eos>",
    ],
)
def test_special_tokens_are_no_words(text, write):
    assert asrlm.wer("red fox", text).errors == 0
    assert asrlm.read_transcripts(write("h.txt", f"u1 {text}\n"))["u1"] == "red fox"
    assert asrlm.rescore(write("h.jsonl", jsonl(("u1", text, -1)))).transcripts["u1"] == "red fox"


def test_an_unknown_word_or_a_noise_is_no_special_token():
    assert asrlm.wer("red", "red <unk> <|unk|> [noise]").insertions == 3


@pytest.mark.parametrize("printed", [b"red fox", b"it's", ["red fox"], {"text": "red fox"}])
def test_printed_objects_are_refused(printed, write):
    for read, path in [
        (asrlm.read_transcripts, write("h.txt", f"u1 {printed}\nu2 {printed}\n")),
        (asrlm.read_hypotheses, write("h.jsonl", jsonl(("u1", str(printed), -1)))),
        (asrlm.train_ngram, write("text.txt", f"{printed}\n")),
    ]:
        with pytest.raises(asrlm.AsrlmError, match="Python's bytes, lists or dicts"):
            read(path)
