from hypothesis import given
from hypothesis import strategies as st

from asrlm.report.changes import COLUMNS, CONTEXT, SHOWN, fixed_and_broken, merge
from tests.report.made_up import aligned

sentences = st.lists(st.sampled_from("abc"), max_size=8).map(" ".join)


@given(sentences, sentences, sentences)
def test_columns_spell_the_reference_and_both_outputs(reference, before, after):
    columns = list(merge(*(aligned({"u": reference}, {"u": h}).words(0) for h in (before, after))))
    assert [c.reference for c in columns if c.reference] == reference.split()
    assert all(c.before.reference == c.after.reference for c in columns)
    assert [c.before.hypothesis for c in columns if c.before.hypothesis] == before.split()
    assert [c.after.hypothesis for c in columns if c.after.hypothesis] == after.split()


def test_utterances_are_parted_by_their_errors_largest_change_first():
    references = dict.fromkeys(["one", "two", "level", "worse"], "a b c")
    before = {"one": "a b x", "two": "a", "level": "x b c", "worse": "a b c"}
    after = {"one": "a b c", "two": "a b c", "level": "a b x", "worse": "a b c d"}
    fixed, broken = fixed_and_broken(aligned(references, before), aligned(references, after))
    assert (fixed.utterances, fixed.errors, broken.utterances, broken.errors) == (2, 3, 1, 1)
    moves = [(c.utterance, c.errors_before, c.errors_after) for c in fixed.largest + broken.largest]
    assert moves == [("two", 2, 0), ("one", 1, 0), ("worse", 0, 1)]


def test_a_long_utterance_shows_only_the_words_around_its_change():
    words = [f"w{index}" for index in range(100)]
    reference = {"u": " ".join(words)}
    before = aligned(reference, {"u": reference["u"].replace("w50", "x")})
    [change] = fixed_and_broken(before, aligned(reference, reference))[0].largest
    shown = [column and column.reference for column in change.columns]
    assert shown == [None, *words[50 - CONTEXT : 51 + CONTEXT], None]


def test_what_is_shown_is_bounded_and_the_counts_are_not():
    references = {f"u{index}": "a " * 300 for index in range(80)}
    silent = aligned(references, dict.fromkeys(references, ""))
    fixed, _ = fixed_and_broken(silent, aligned(references, references))
    assert (fixed.utterances, fixed.errors) == (80, 80 * 300)
    assert [len(change.columns) for change in fixed.largest] == [COLUMNS + 1] * SHOWN


@given(sentences, sentences, sentences, sentences)
def test_outputs_may_follow_different_branches_of_the_reference(one, other, before, after):
    pairs = (one, before), (other, after)
    columns = list(merge(*(aligned({"u": said}, {"u": heard}).words(0) for said, heard in pairs)))
    for words, (said, heard) in zip(
        ([c[side] for c in columns] for side in (0, 1)), pairs, strict=True
    ):
        assert [word.reference for word in words if word.reference] == said.split()
        assert [word.hypothesis for word in words if word.hypothesis] == heard.split()
    assert all(c.before.reference in (None, c.reference) for c in columns)
    assert all(c.after.reference in (None, c.reference) for c in columns)
