"""The first pass is what the recogniser chose, and weights mean what they say."""

import json
import random
import re

import pytest

import asrlm
from asrlm import AsrlmError
from tests.formats.lattices.samples import SLF, WORDS
from tests.samples import jsonl

# `fox red` has acoustic -10 and old LM -9, `red fox` -12 and -8: the latter wins above weight 2.
OPEN_SLF = SLF.replace("l=-0.25", "l=-8.25").replace("l=-4", "l=-3")
OPEN_KALDI = "u1\n0 1 2 9,10,\n1 3 1 0,0,\n0 2 1 8,12,\n2 3 2 0,0,\n3\n\n"
RANKED_WITH_LM = [
    ("u1", "red fox", {"acoustic": -12, "old_lm": -8}),
    ("u1", "fox red", {"acoustic": -10, "old_lm": -9}),
]
NO_WEIGHTS = "does not say how the recogniser weighed them"


@pytest.fixture(autouse=True)
def files(write, model_m):
    write("lists.jsonl", jsonl(*RANKED_WITH_LM))
    write("open.slf", OPEN_SLF)
    write("stated.slf", "lmscale=3 wdpenalty=-1\n" + OPEN_SLF)
    write("lat.1", OPEN_KALDI)
    write("words.txt", WORDS)
    write("ref.txt", "u1 red fox\n")


def ranked(utterances=12, size=6, seed=0, column="acoustic"):
    """Lists, best first, in which each rank has one more error."""
    rng = random.Random(seed)
    return [
        [
            (f"u{u}", "fox " * rank + "red " * (size - rank), {column: score})
            for rank, score in enumerate(
                sorted((rng.gauss(-20, 3) for _ in range(size)), reverse=True)
            )
        ]
        for u in range(utterances)
    ]


def in_lists(lists):
    return [hypothesis for one in lists for hypothesis in one]


def by_rank(lists):
    return in_lists(one[rank : rank + 1] for rank in range(max(map(len, lists))) for one in lists)


@pytest.mark.parametrize("column", ["old_lm", "old_lm2", "gpt2"])
def test_with_no_weights_the_first_pass_of_lists_stands(cli, write, column):
    path = write("other.jsonl", jsonl(*RANKED_WITH_LM).replace("old_lm", column))
    assert cli("rescore", path).out == "u1 red fox\n"
    assert asrlm.rescore(path).best["u1"] == asrlm.Choice("red fox", -12)
    assert cli("rescore", path, "--column-weight", f"{column}=0").out == "u1 fox red\n"


def test_with_no_weights_a_lattice_has_those_that_it_states(cli):
    assert cli("rescore", "stated.slf").out == "u1 red fox\n"
    for options, bonus in ([], -1), (["--word-bonus", 2], 2), (["--word-bonus", 0], 0):
        result = cli("rescore", "stated.slf", *options, "--json").json
        assert result["best"]["u1"] == {"text": "red fox", "score": -12 - 3 * 8 + 2 * bonus}
        assert result["weights"]["column_weights"]["old_lm"] == 3


def test_a_first_pass_file_stands(cli, write):
    given = write("own.txt", "u1 red owl\n")
    assert cli("rescore", "open.slf", "--first-pass", given).out == "u1 red owl\n"


def test_an_lm_weight_that_changes_no_best_path_is_not_asked_for(cli, write):
    assert cli("rescore", write("u1.slf", SLF)).out == "u1 fox red\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "rescore open.slf",
        "rescore lat.1 --words words.txt --ref ref.txt",
        "rescore lists.jsonl --word-bonus 1",
        "rescore lists.jsonl --mbr",
        "rescore lists.jsonl --recombine",
        "explain lists.jsonl --ref ref.txt --word-bonus 1",
        "convert open.slf -o out.ctm",
        "convert open.slf -o out.slf --prune 1",
        "convert open.slf -o out.slf --word-bonus 1",
        "convert lat.1 --words words.txt -o out.jsonl",
        "convert lists.jsonl -o out.mesh",
    ],
)
def test_a_total_with_an_unknown_lm_weight_is_refused(cli, arguments):
    run = cli(*arguments.split())
    assert run.status == 2 and NO_WEIGHTS in run.err


@pytest.mark.parametrize("source", ["open.slf", "lat.1 --words words.txt", "lists.jsonl"])
def test_a_copy_states_no_weight_that_its_source_did_not(cli, tmp_path, source):
    assert cli("convert", *source.split(), "-o", "out.slf").status == 0
    assert not re.search("lmscale| p=", (tmp_path / "out.slf").read_text())
    assert cli("rescore", "out.slf", "--column-weight", "old_lm=3").out == "u1 red fox\n"


@pytest.mark.parametrize("source", ["stated.slf", "open.slf --lm m.arpa --lm-weight 2"])
def test_weights_are_kept_in_slf_and_refused_in_an_archive(cli, tmp_path, source):
    assert cli("convert", *source.split(), "-o", "out.slf").status == 0
    expected = cli("rescore", *source.split(), "--json").json["best"]["u1"]
    assert cli("rescore", "out.slf", "--json").json["best"]["u1"] == pytest.approx(expected)
    run = cli("convert", *source.split(), "-o", "out.ark")
    assert run.status == 2 and "Write .slf" in run.err and not list(tmp_path.glob("out.ark*"))


def test_a_further_column_is_folded_in_or_refused(cli, write):
    path = write("other.jsonl", jsonl(*RANKED_WITH_LM).replace("old_lm", "gpt2"))
    run = cli("convert", path, "-o", "out.slf")
    assert run.status == 2 and "no place for the scores 'gpt2'" in run.err
    assert cli("convert", path, "-o", "out.slf", "--column-weight", "gpt2=3").status == 0
    best = cli("rescore", "out.slf", "--json").json["best"]["u1"]
    assert best == {"text": "red fox", "score": -12 - 3 * 8}


@pytest.mark.parametrize("command", ["tune", "rescore", "stats", "explain"])
def test_an_unknown_first_pass_is_not_reported_at_weight_1(cli, shared, command):
    """Kaldi has 103 errors in 302 words at its weight of 10. At 1 there are 155."""
    kaldi = shared / "formats/kaldi/librispeech"
    source = [kaldi / "lat.1.gz", "--words", kaldi / "words.txt", "--ref", kaldi / "reference.txt"]
    source += ["--column-weight", "old_lm=1"] * (command == "rescore")
    result = cli(command, *source, "--json").json
    assert "old LM tuned on this set" in json.dumps(result)
    result |= {fact["name"]: fact["value"] for fact in result.get("facts", ())}
    assert result["first_pass_wer"] == pytest.approx(103 / 302, abs=0.04)


def as_costs(hypotheses):
    return [(u, text, {name: -s for name, s in scores.items()}) for u, text, scores in hypotheses]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda rows: rows[::-1], "sorted worst first"),
        (as_costs, "sorted worst first"),
        (lambda rows: as_costs(rows[::-1]), "look like costs"),
    ],
)
@pytest.mark.parametrize(
    "command",
    [
        "tune h.jsonl --ref ref.txt --lm m.arpa",
        "rescore h.jsonl --ref ref.txt --lm m.arpa --lm-weight 1",
        "stats h.jsonl --ref ref.txt",
    ],
)
def test_lists_that_are_upside_down_are_refused(cli, write, command, damage, cause):
    write("ref.txt", "".join(f"u{u}{' red' * 6}\n" for u in range(12)))
    write("h.jsonl", jsonl(*damage(in_lists(ranked()))))
    run = cli(*command.split())
    assert run.status == 2 and cause in run.err


@pytest.mark.parametrize("weight", [0.3, 1, 7, 15, 100])
@pytest.mark.parametrize("by", ["old_lm", "length"])
def test_lists_ranked_by_more_than_the_acoustics_load_but_not_reversed(write, by, weight):
    """The best of many draws, whose acoustic scores alone may well rise with the rank."""
    rng, rows = random.Random(1), []
    for u in range(40):
        draws = [(rng.randint(3, 9), rng.gauss(0, 1), rng.gauss(0, 1)) for _ in range(200)]
        if by == "old_lm":
            found = [(n, {"acoustic": weight * a, "old_lm": lm}, a + lm) for n, a, lm in draws]
        else:
            found = [(n, {"acoustic": weight * n * (a / 9 - 1)}, a) for n, a, _ in draws]
        best = sorted(found, key=lambda draw: -draw[2])[:20]
        rows += [(f"u{u}", "red " * words, scores) for words, scores, _ in best]
    asrlm.rescore(write("h.jsonl", jsonl(*rows)))
    if by == "old_lm":
        with pytest.raises(AsrlmError, match="worst first"):
            asrlm.rescore(write("h.jsonl", jsonl(*rows[::-1])))


def test_a_reference_added_at_a_low_score_is_no_sign_of_costs(write):
    rows = in_lists([*one[1:], (*one[0][:2], {"acoustic": -200})] for one in ranked(50))
    references = {f"u{u}": "red " * 6 for u in range(50)}
    result = asrlm.rescore(write("h.jsonl", jsonl(*rows)), ref=references)
    assert result.evaluation.first_pass_wer == pytest.approx(1 / 6)


@pytest.mark.parametrize("layout", [in_lists, by_rank])
def test_two_runs_in_one_file_are_refused(cli, write, layout):
    run = cli("rescore", write("h.jsonl", jsonl(*layout(ranked()), *layout(ranked(seed=1)))))
    assert run.status == 2 and "more than one list for 'u0'" in run.err


@pytest.mark.parametrize("layout", [in_lists, by_rank])
@pytest.mark.parametrize("last_column", ["rank", "place"])
def test_two_runs_in_one_table_are_refused(cli, write, layout, last_column):
    def rows(seed):
        hypotheses = layout(ranked(seed=seed))
        return "".join(f"{u},{t},{s['acoustic']},{t.count('fox')}\n" for u, t, s in hypotheses)

    one_run = f"id,text,acoustic,{last_column}\n{rows(0)}"
    assert cli("rescore", write("h.csv", one_run)).out.count(" red" * 6) == 12
    run = cli("rescore", write("h.csv", one_run + rows(1)))
    assert run.status == 2 and "two runs are joined" in run.err


@pytest.mark.parametrize(("behind", "loads"), [(0, True), (100, False)])
def test_later_ranks_may_follow_in_a_second_part(cli, write, behind, loads):
    first = [(u, f"w{rank}", -rank) for u in "abcd" for rank in range(5)]
    second = [(u, f"w{rank}", -rank - behind) for u in "abcd" for rank in range(5, 10)]
    assert (cli("rescore", write("h.jsonl", jsonl(*first, *second))).status == 0) == loads


def test_lists_of_unequal_length_written_rank_by_rank_load(write):
    lists = [one[: 1 + number * number] for number, one in enumerate(ranked(4, size=10))]
    found = asrlm.read_hypotheses(write("h.jsonl", jsonl(*by_rank(lists)))).lists
    assert list(found.texts) == [text.strip() for _, text, _ in in_lists(lists)]


def test_a_weight_that_is_given_twice_is_refused(cli, write):
    twice = ["--column-weight", "old_lm=10", "--column-weight", "old_lm=0"]
    write("w.json", '{"column_weights": {"old_lm": 10, "old_lm": 0}}')
    for arguments in (
        ["rescore", "lists.jsonl", *twice],
        ["tune", "lists.jsonl", "--ref", "ref.txt", *twice],
        ["rescore", "lists.jsonl", "--weights", "w.json"],
    ):
        run = cli(*arguments)
        assert run.status == 2 and "twice" in run.err
