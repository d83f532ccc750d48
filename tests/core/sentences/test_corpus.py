from hypothesis import given
from hypothesis import strategies as st

from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.fields import NOT_LISTED, look_up_fields, spelling_table, split_fields

# Words around 8 and 16 bytes long that differ late, since a word's head is compared in two halves.
STEMS = st.sampled_from([0, 6, 8, 14, 16]).map(lambda length: "abcdefghijklmnop"[:length])
WORDS = st.builds(str.__add__, STEMS, st.text("abé", min_size=1, max_size=3))
SENTENCES = st.lists(st.lists(WORDS | st.sampled_from(" \t\n\u00a0\u0301")).map("".join))


@given(SENTENCES)
def test_a_corpus_splits_as_python_does(sentences):
    expected = [" ".join(text.split()) for text in sentences]
    corpus = Corpus.of(sentences)
    assert list(corpus) == [corpus[index] for index in range(len(corpus))] == expected
    assert list(corpus.words) == list(dict.fromkeys(" ".join(expected).split()))
    assert list(Corpus.join([corpus[1::2], corpus[:1]])) == expected[1::2] + expected[:1]


@given(st.lists(WORDS, unique=True), st.lists(WORDS))
def test_looking_up_fields_equals_a_search(listed, asked):
    data, starts, ends, _ = split_fields((" ".join(asked) + "\n").encode())
    expected = [listed.index(word) if word in listed else NOT_LISTED for word in asked]
    assert look_up_fields(spelling_table(listed), data, starts, ends).tolist() == expected


def test_many_words_with_one_head_stay_apart():
    words = [f"{'a' * 14}{number % 700}" for number in range(2000)]
    assert list(Corpus.of([" ".join(words)])) == [" ".join(words)]
    assert len(Corpus.of(words).words) == 700
