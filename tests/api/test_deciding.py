"""Every command that chooses among hypotheses can choose by `--mbr`, and with `--recombine`."""

import numpy as np
import pytest

import asrlm
from tests.samples import jsonl
from tests.search.ctc.tiny import LETTERS, frames

# `a b` has the highest score, but `x y` agrees with the two others: 1 expected error to 1.5.
CROWD = [("a b", 0), ("x y", -0.001), ("x c", -0.001), ("d y", -0.001)]
# Each rival mends one of two errors, and only the two together give the reference.
MENDS = [("w9 w2 w3 w4 w9", 0), ("w1 w2 w3 w4 w9", 0), ("w9 w2 w3 w4 w5", 0)]
SETS = ["--dev", "d.jsonl", "--dev-ref", "d.txt", "--test", "t.jsonl", "--test-ref", "t.txt"]
KEYS = 'dev="d.jsonl"\ndev_ref="d.txt"\ntest="t.jsonl"\ntest_ref="t.txt"\n'


@pytest.mark.parametrize(
    ("name", "lists", "said", "errors"),
    [("mbr", CROWD, "x y", 2), ("recombine", MENDS, "w1 w2 w3 w4 w5", 1)],
)
def test_the_choice_reaches_every_command(cli, write, name, lists, said, errors):
    """The model knows the reference's words only where recombining needs it to."""
    for role in "dt":
        write(f"{role}.jsonl", jsonl(*((role, text, score) for text, score in lists)))
        write(f"{role}.txt", f"{role} {said}\n")
    asrlm.train_ngram(said if name == "recombine" else "other", smoothing="additive").save("m.arpa")
    model = '[[models]]\nname="m"\nlm="m.arpa"\n'

    def counts(asked):
        flags = ["--lm", "m.arpa", "--json", *[f"--{name}"] * asked]
        key = f"{name}={str(asked).lower()}\n"
        write("all.toml", f"{model}[conditions.c]\n{KEYS}{key}")
        row = f'[[models]]\nname="r"\ncombine=["m"]\n{key}'
        write("row.toml", f"{model}{row}[conditions.c]\n{KEYS}")
        yield cli("tune", "d.jsonl", "--ref", "d.txt", "-o", "w.json", *flags).json["errors"]
        facts = cli("explain", "t.jsonl", "--ref", "t.txt", "--weights", "w.json", *flags).json
        yield {fact["name"]: fact["value"] for fact in facts["facts"]}["wer"] * len(said.split())
        runs = [("run", file, "--data", ".", "--json") for file in ("all.toml", "row.toml")]
        for command in [("compare", *SETS, *flags), *runs]:
            row = cli(*command).json["rows"][-1]
            yield from (row["errors"], row["dev_wer"] * len(said.split()))

    assert list(counts(False)) == pytest.approx([errors] * 8)
    assert list(counts(True)) == [0] * 8


def test_decode_chooses_by_minimum_bayes_risk():
    """Against the expected errors of each text, counted by brute force."""
    differs = 0
    for seed in range(20):
        heard = {"u": np.random.default_rng(seed).dirichlet([1] * 4, 4)}
        given = {"labels": ["_", " ", "a", "b"], "weights": asrlm.Weights(posterior_scale=1)}
        ranking = asrlm.rescore(heard, mbr=True, **given).ranking("u")
        risks = {
            one.text: sum(o.posterior * asrlm.wer(o.text, one.text).errors for o in ranking)
            for one in ranking
        }
        chosen = asrlm.decode(heard, mbr=True, **given).best["u"].text
        assert risks[chosen] == pytest.approx(min(risks.values()))
        differs += chosen != asrlm.decode(heard, **given).best["u"].text
    assert differs


def test_explain_takes_emissions_by_their_path(cli, write, model_m):
    np.savez("e.npz", u1=frames("red", {"_": 0.6, " ": 0.4}, "fox"))
    given = {"labels": LETTERS, "lm": model_m, "ref": {"u1": "red fox"}}
    facts = asrlm.explain("e.npz", weights=asrlm.Weights(lm_weights=(1,)), **given).facts
    assert {fact.name: fact.value for fact in facts}["wer"] == 0
