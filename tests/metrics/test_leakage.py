from hypothesis import given
from hypothesis import strategies as st

from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.leakage import find_leak, sentences_to_leave_out

sentence = st.lists(st.sampled_from("aaaaaAb"), min_size=1, max_size=20).map(" ".join)
sentences = st.lists(sentence, max_size=8)


def letters(text):
    return [line.lower().replace(" ", "") for line in text]


def runs_of(words):
    return [words[at : at + 16] for at in range(max(len(words) - 15, 1)) if len(words) >= 8]


@given(sentences, sentences)
def test_it_finds_what_a_string_search_finds(references, text):
    numbered, lines = {str(n): words for n, words in enumerate(references)}, letters(text)
    assert find_leak(Transcripts.of(numbered), [Corpus.of(text)]).found == [
        str(number)
        for number, words in enumerate(letters(references))
        if words in lines or any(run in "".join(lines) for run in runs_of(words))
    ]


def spelt(first, count):
    return " ".join(f"w{n}" for n in range(first, first + count))


REFERENCES = Corpus.of([spelt(0, 4), spelt(4, 5), *(spelt(9 * n, 9) for n in range(1, 21))])


def test_whole_sentences_from_five_words_are_left_out_in_any_case():
    blocks = [["x", spelt(0, 4)], [spelt(4, 5).upper(), spelt(4, 6), spelt(9, 9), spelt(4, 5)]]
    assert sentences_to_leave_out([REFERENCES], map(Corpus.of, blocks)) == [2, 4, 5]


def test_one_stock_phrase_stays_but_a_text_that_is_cut_otherwise_goes():
    stock, rewrapped = [f"so {spelt(9, 9)} then"], [spelt(18 + 6 * n, 6) for n in range(9)]
    assert sentences_to_leave_out([REFERENCES], [Corpus.of(stock)]) == []
    assert sentences_to_leave_out([REFERENCES], [Corpus.of([*stock, *REFERENCES[3:]])])[0] == 1
    assert sentences_to_leave_out([REFERENCES], [Corpus.of(["x", *rewrapped])]) == [*range(1, 10)]


def test_a_long_run_is_never_a_stock_phrase():
    references = Corpus.of(spelt(30 * n, 30) for n in range(200))
    text = [spelt(0, 15), "x", spelt(33, 9), spelt(42, 7), "x"]
    assert sentences_to_leave_out([references], [Corpus.of(text)]) == [2, 3]


def test_stock_phrases_are_no_leak():
    long = " ".join(f"w{n}" for n in range(20))
    references = Transcripts.of({"u1": "yes", "u2": "thank you", "u3": long})
    assert not find_leak(references, [Corpus.of(["yes", "thank you"])]).is_alarming
    assert find_leak(references, [Corpus.of([f"he said {long} and left"])]).is_alarming
