import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm.models.pretrained.causal import grow_trees
from asrlm.models.pretrained.chunks import Chunk, causal_chunks, masked_chunks
from asrlm.text.written_form import written_form

sequences = st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=9).map(tuple), unique=True)


@pytest.mark.parametrize("cut", [causal_chunks, masked_chunks])
@given(st.integers(2, 60), st.integers(1, 8), st.integers(4, 17))
def test_every_token_is_scored_once_with_enough_around_it(cut, size, first, window):
    chunks = list(cut(range(size), first, window))
    scored = [token for chunk in chunks for token in chunk.tokens[chunk.first : chunk.stop]]
    assert scored == list(range(first, size))
    assert len(chunks) <= 1 or size > window
    margin = window // 2 if cut is causal_chunks else window // 4
    for tokens, start, stop in chunks:
        assert len(tokens) <= window
        assert start >= margin or tokens[0] == 0
        assert cut is causal_chunks or len(tokens) - stop >= margin or tokens[-1] == size - 1


@given(sequences)
def test_a_tree_has_one_node_for_each_distinct_prefix(rows):
    trees = grow_trees([Chunk(row, 1, len(row)) for row in rows], size=999, limit=999)
    prefixes = {row[:length] for row in rows for length in range(1, len(row))}
    assert sum(map(len, trees)) == len(prefixes)


@given(sequences)
def test_each_node_sees_its_own_prefix_and_nothing_else(rows):
    trees = list(grow_trees([Chunk(row, 1, len(row)) for row in rows], size=5, limit=10))
    assert [chunk.tokens for tree in trees for chunk in tree.chunks] == sorted(rows)
    for tree in trees:
        visible = tree.ancestry(10)
        for chunk, path in zip(tree.chunks, tree.paths, strict=True):
            for depth, node in enumerate(path):
                seen = tuple(tree.tokens[above] for above in visible[node].nonzero()[0])
                assert (tree.depths[node], seen) == (depth, chunk.tokens[: depth + 1])


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("SO I THINK I'M IN IT", "So I think I'm in it."),
        ("'tis i", "'Tis I."),
        ("élan vital", "Élan vital."),
        ("Is Paris far?", "Is Paris far?"),
        ('he said "no."', 'He said "no."'),
        ("", ""),
    ],
)
def test_the_written_form(spoken, written):
    assert written_form(spoken) == written
