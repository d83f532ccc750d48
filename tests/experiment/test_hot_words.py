import csv
import json

import pytest

from tests.samples import jsonl


def write_set(write, name):
    """Half of the utterances say `owl`, and the recogniser writes `ox` for it. The others say `ox`,
    and their lists hold a word that is nowhere."""
    said = {f"{name}{n:02}-1": ["owl", "ox"][n % 2] for n in range(40)}
    heard = [(u, f"red {word} {name}", s) for u in said for word, s in [("ox", -1), ("owl", -3)]]
    lists = [
        {"utterance": u, "phrases": ["<b>", "owl"][: 1 + (w == "owl")]} for u, w in said.items()
    ]
    return (
        write(f"{name}.jsonl", jsonl(*heard)),
        write(f"{name}.txt", "".join(f"{u} red {word} {name}\n" for u, word in said.items())),
        write(f"{name}-names.jsonl", "\n".join(map(json.dumps, lists))),
    )


def test_a_comparison_also_tries_no_list_and_wrong_ones(cli, write, model_m, tmp_path):
    dev, test = write_set(write, "a"), write_set(write, "b")
    flags = ["--dev", "--dev-ref", "--dev-hot-words", "--test", "--test-ref", "--hot-words"]
    options = [each for pair in zip(flags, dev + test, strict=True) for each in pair]
    result = cli("compare", *options, "--lm", model_m, "-o", "out", "--json").json
    before, after = result["first_pass"], result["bonus_only"]
    assert (before["listed"]["errors"], before["unlisted"]["errors"]) == (20, 0)
    assert after["errors"] == 0
    # With its neighbour's list, an `owl` is still missed, and each `ox` becomes one.
    assert after["controls"] == pytest.approx({"no_list_wer": 1 / 6, "wrong_lists_wer": 1 / 3})
    rows = {row["name"]: row for row in csv.DictReader((tmp_path / "out/results.csv").open())}
    assert float(rows["first pass"]["listed_wer"]) == 1
    assert "WER, wrong lists" in (tmp_path / "out/results.md").read_text()
    assert "most often missed" in (tmp_path / "out/report.html").read_text()
