from hypothesis import given
from hypothesis import strategies as st

from asrlm.core.corpus import Corpus
from asrlm.core.transcripts import Transcripts
from asrlm.metrics.leakage import find_leaks

sentences = st.lists(st.lists(st.sampled_from("aaabA"), max_size=12).map(" ".join), max_size=12)


def occurs(reference, text):
    words, stream = reference.lower().split(), "".join(" ".join(text).lower().split())
    if len(words) < 8:
        return bool(words) and reference.lower() in map(str.lower, text)
    runs = ["".join(words[at : at + 8]) for at in range(len(words) - 7)]
    return sum(run in stream for run in runs) >= 0.8 * len(runs)


@given(sentences, sentences)
def test_it_finds_what_a_string_search_finds(references, text):
    numbered = {str(number): words for number, words in enumerate(references)}
    [leak] = find_leaks([Transcripts.of(numbered)], [Corpus.of(text)])
    assert leak.found == [number for number, words in numbered.items() if occurs(words, text)]


def test_stock_phrases_are_no_leak():
    long = " ".join(f"w{n}" for n in range(20))
    references = Transcripts.of({"u1": "yes", "u2": "thank you", "u3": long})
    assert not find_leaks([references], [Corpus.of(["yes", "thank you"])])[0].is_alarming
    assert find_leaks([references], [Corpus.of([f"he said {long} and left"])])[0].is_alarming
