import pytest

import asrlm


def make_folder(write, prefix="logdir/output.1/", ranks=11, score="tensor({})"):
    for rank in range(1, ranks + 1):
        write(f"d/{prefix}{rank}best_recog/text", f"u1 RANK {rank}\n" + "u2\n" * (rank == 1))
        path = write(
            f"d/{prefix}{rank}best_recog/score",
            f"u1 {score.format(-rank)}\n" + "u2 -7\n" * (rank == 1),
        )
    return path.parent.parent


@pytest.mark.parametrize("score", ["tensor({}.)", "{}", "tensor({}.0, device='cuda:0')"])
@pytest.mark.parametrize("prefix", ["logdir/output.1/", "output.1/", ""])
def test_ranks_sort_as_numbers_and_lists_may_be_short(write, tmp_path, prefix, score):
    make_folder(write, prefix, score=score)
    result = asrlm.rescore(tmp_path / "d")
    found = [(h.rank, h.text, h.score) for h in result.ranking("u1")]
    assert found == [(rank, f"RANK {rank}", -rank) for rank in range(1, 12)]
    assert (result.best["u2"].text, result.best["u2"].score) == ("", -7)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (
            "2best_recog/score",
            "u1 tensor(oops)\n",
            "score, line 1: the score .*oops.* is not a number",
        ),
        ("2best_recog/score", "u1 tensor(-2.\n", "score, line 1: .* not a number"),
        ("2best_recog/score", "u1 tensor(nan)\n", "score, line 1: .* not a number"),
        ("1best_recog/score", "u1 -1\n", "text, line 2: .*score has no line for 'u2'"),
        ("1best_recog/text", "u1 A\n", "score, line 2: .*text has no line for 'u2'"),
        ("2best_recog/text", "u1 A\nu1 B\n", "line 2: the id 'u1' already stands on line 1"),
        ("5best_recog/text", "u1 A\n", "4best_recog/text: no such file"),
    ],
)
def test_damage_is_refused(write, tmp_path, file, content, message):
    (make_folder(write, ranks=3) / file).parent.mkdir(exist_ok=True)
    write(f"d/logdir/output.1/{file}", content)
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.read_hypotheses(tmp_path / "d")


def test_two_jobs_may_not_share_an_utterance(write, tmp_path):
    make_folder(write, "output.1/")
    make_folder(write, "output.2/")
    with pytest.raises(asrlm.AsrlmError, match="'u1' is also in"):
        asrlm.read_hypotheses(tmp_path / "d")
