"""A model reads a hypothesis in its own spelling, and the output keeps the recogniser's."""

import pytest

import asrlm
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.text.written_form import written_form
from tests.samples import slf
from tests.search.ctc.tiny import Plain, frames

WEIGHTS = asrlm.Weights(lm_weights=(1,), word_bonus=0.5, oov_penalty=-3)


def total(model, text):
    """What the formula gives for a text that the model reads as it stands."""
    words = text.split()
    unknown = sum(model.vocabulary.word_id(word) == 0 for word in words)
    return pytest.approx(model.score([text])[0] + 0.5 * len(words) - 3 * unknown, abs=1e-4)


def bigram(text):
    return asrlm.train_ngram([text], order=2, smoothing="witten-bell")


def choice(model, text, **options):
    lists = [{"utterance": "u1", "text": text, "scores": {"acoustic": 0.0}}]
    return asrlm.rescore(lists, lm=model, weights=WEIGHTS, **options).best["u1"]


@pytest.mark.parametrize(
    ("training", "written", "read"),
    [
        ("doctor lee paid twenty dollars", "Dr. Lee paid $20.", None),
        ("DOCTOR LEE PAID TWENTY DOLLARS", "Dr. Lee paid $20.", None),
        ("Dr. Lee paid $20.", "Dr. Lee paid $20.", None),
        ("Dr. Lee paid $20.", "Dr. Lee paid $21!", "Dr. Lee paid $21!"),
        ("dr lee paid $20", "Dr. Lee paid $20.", None),
        ("mr. lee left the u.s. today", 'Mr. Lee "left" the U.S., today.', None),
        ("He paid , and left .", "He paid, and left.", None),
        ("twenty million dollars", "$20 million", None),
        ("a so called well-known fox", "A so-called, well-known fox.", None),
        ("he said stop to 'em", "He said 'stop' to 'em.", None),
        ("the boys ran", "The owl, <unk>, ran.", "the owl <unk> ran"),
        ("plan b so called", "plan b. so-called", "plan b. so-called"),  # as a lexicon has them
        ("今 天 天 气 很 好", "今天天气很好。", None),
    ],
)
def test_a_model_reads_its_own_spelling(training, written, read):
    model = bigram(training)
    assert choice(model, written) == asrlm.Choice(written, total(model, read or training))


def test_the_language_gives_the_rules_of_case_and_numbers():
    model = bigram("\u0131ş\u0131k yand\u0131")
    assert choice(model, "IŞIK YANDI", language="tr").score == total(
        model, "\u0131ş\u0131k yand\u0131"
    )
    model = bigram("zwanzig tage")
    assert choice(model, "20 Tage.", language="de").score == total(model, "zwanzig tage")


@pytest.mark.parametrize("hide", [lambda model: model, Plain])
def test_on_a_lattice_it_reads_word_by_word(write, hide):
    model = bigram("doctor lee paid twenty dollars")
    slots = {"Dr.": 0}, {"Lee": 0}, {",": 0}, {"paid": 0}, {"$20.": 0, "plenty.": 0}
    best = asrlm.rescore(write("u1.slf", slf(*slots)), lm=hide(model), weights=WEIGHTS).best["u1"]
    assert best == asrlm.Choice(
        "Dr. Lee , paid $20.", total(model, "doctor lee paid twenty dollars")
    )


def test_and_so_in_a_beam_search():
    model, labels = bigram("red fox"), [*"_ Redfox."]
    result = asrlm.decode(
        frames("Red fox.", labels=labels), labels=labels, lm=model, weights=WEIGHTS
    )
    assert result.best["1"] == asrlm.Choice("Red fox.", total(model, "red fox"))


def test_a_model_of_words_is_refused_for_text_with_no_spaces():
    model = bigram("今天 天气 很 好")
    assert choice(model, "今天 天气 很 好").score == total(model, "今天 天气 很 好")
    with pytest.raises(asrlm.AsrlmError, match=r"no spaces.*--unit char"):
        choice(model, "今天天气很好")


def test_sentence_case_and_a_full_stop_change_no_choice_on_librispeech(shared, books_4gram):
    plain = asrlm.read_hypotheses(shared / "librispeech/nbest/test_other").lists
    texts = Corpus.of(map(written_form, plain.texts))
    written = NBestLists(plain.utterances, plain.offsets, texts, plain.columns)
    weights = asrlm.Weights(lm_weights=(0.3,), word_bonus=0.5, oov_penalty=-1)
    before, after = (asrlm.rescore(x, lm=books_4gram, weights=weights) for x in (plain, written))
    assert list(map(written_form, before.transcripts.texts)) == list(after.transcripts.texts)
    assert list(before.transcripts.texts) != list(plain.first_pass().texts)
