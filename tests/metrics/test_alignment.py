from hypothesis import given
from hypothesis import strategies as st

import asrlm

SENTENCES = st.lists(st.sampled_from("abc"), max_size=6).map(" ".join)


def every_alignment(reference, hypothesis):
    """The (substitutions, deletions, insertions) of each way to align two lists."""
    if not reference or not hypothesis:
        return {(0, len(reference), len(hypothesis))}
    differ = reference[0] != hypothesis[0]
    return {
        *((s + differ, d, i) for s, d, i in every_alignment(reference[1:], hypothesis[1:])),
        *((s, d + 1, i) for s, d, i in every_alignment(reference[1:], hypothesis)),
        *((s, d, i + 1) for s, d, i in every_alignment(reference, hypothesis[1:])),
    }


def counts(result):
    return result.substitutions, result.deletions, result.insertions


@given(SENTENCES, SENTENCES)
def test_the_default_has_the_fewest_errors_then_the_most_matches(reference, hypothesis):
    ways = every_alignment(reference.split(), hypothesis.split())
    best = min(ways, key=lambda way: (sum(way), way[0] + way[1]))
    assert counts(asrlm.wer([reference], [hypothesis])) == best


@given(SENTENCES, SENTENCES)
def test_sclite_has_the_lowest_weighted_cost(reference, hypothesis):
    ways = {
        way: 4 * way[0] + 3 * way[1] + 3 * way[2]
        for way in every_alignment(reference.split(), hypothesis.split())
    }
    assert ways[counts(asrlm.wer([reference], [hypothesis], align="sclite"))] == min(ways.values())


@given(SENTENCES, SENTENCES, st.sampled_from(["minimum", "sclite"]))
def test_an_alignment_rebuilds_both_sentences(reference, hypothesis, method):
    words = asrlm.align(reference, hypothesis, align=method)
    assert [word.reference for word in words if word.reference] == reference.split()
    assert [word.hypothesis for word in words if word.hypothesis] == hypothesis.split()
    assert all((word.operation == "match") == (word.reference == word.hypothesis) for word in words)


@given(SENTENCES, SENTENCES, SENTENCES)
def test_the_triangle_inequality(a, b, c):
    assert asrlm.wer([a], [c]).errors <= asrlm.wer([a], [b]).errors + asrlm.wer([b], [c]).errors
