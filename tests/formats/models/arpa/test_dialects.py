"""ARPA files that other toolkits wrote, against the back-off rule applied to their text."""

import math
import random
from itertools import product

import pytest
from xopen import xopen

import asrlm
from asrlm.core.models import ngram_rows
from asrlm.formats.models.arpa import reader

NO_UNKNOWN, NO_CONTEXT = "has no <unk>", "missing context"
NOTES = {
    "kenlm/toy0.arpa": [],
    "kenlm/toy1.arpa": [],
    "kenlm/test.arpa": [],
    "kenlm/test_nounk.arpa": [NO_UNKNOWN],
    "irstlm/witten-bell.arpa.gz": [],
    "kaldi/0.1k_3gram_unpruned.arpa": [],
    "kaldi/input.arpa": [NO_UNKNOWN],
    "kaldi/missing_backoffs.arpa": [NO_UNKNOWN, NO_CONTEXT],
    "kaldi/unused_backoffs.arpa": [NO_UNKNOWN, NO_CONTEXT],
    "sphinx/100.lm.gz": [],
    "sphinx/turtle.lm": [NO_UNKNOWN],
    "sphinx/turtle.ug.lm": [NO_UNKNOWN],
}


def rows_of(path):
    """n-gram -> its log10 probability and back-off."""
    rows, order = {}, 0
    with xopen(path) as file:
        for fields in map(str.split, file.read().rpartition("\\data\\")[2].splitlines()):
            if len(fields) == 1 and fields[0].endswith("-grams:"):
                order += 1
            elif order and len(fields) > order:
                words = tuple(word.replace("<UNK>", "<unk>") for word in fields[1 : order + 1])
                score = -math.inf if float(fields[0]) <= -99 else float(fields[0])
                rows[words] = score, float([*fields, 0][order + 1])
    return rows, order


def backed_off(rows, ngram):
    if ngram in rows or len(ngram) == 1:
        return rows[ngram][0]
    return rows.get(ngram[:-1], (0, 0))[1] + backed_off(rows, ngram[1:])


def check_scores(path):
    model, (rows, order) = asrlm.load_model(path), rows_of(path)
    rng = random.Random(0)
    phrases = [[word for word in ngram if word not in ("<s>", "</s>")] for ngram in rows]
    sentences = phrases[-300:] + [rng.choice(phrases) + rng.choice(phrases) for _ in range(300)]
    expected = []
    for words in sentences:
        tokens = ("<s>", *words, "</s>")
        ngrams = [tokens[max(end - order, 0) : end] for end in range(2, len(tokens) + 1)]
        expected.append(sum(backed_off(rows, ngram) for ngram in ngrams) * math.log(10))
    assert model.score(list(map(" ".join, sentences))) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", NOTES)
def test_a_dialect_loads_and_scores_by_the_rule(name, shared, caplog):
    check_scores(shared / "formats/arpa" / name)
    assert [kind for kind in (NO_UNKNOWN, NO_CONTEXT) if kind in caplog.text] == NOTES[name]


@pytest.mark.parametrize("seed", range(12))
def test_rows_in_any_order_and_with_any_gaps_score_by_the_rule(seed, write, monkeypatch, caplog):
    monkeypatch.setattr(reader, "BLOCK_CHARACTERS", 150)
    monkeypatch.setattr(ngram_rows, "ROWS_PER_RANGE", 5)
    rng, words = random.Random(seed), [*"abcdef", "<s>", "</s>"]
    levels = [[(word,) for word in words]]
    for order in range(2, 6):
        possible = list(product(words[:-1], *[words[:-2]] * (order - 2), [*words[:-2], "</s>"]))
        levels.append(rng.sample(possible, rng.choice([0, 3, 40])))
    text = "\\data\\\n" + "".join(f"ngram {n}={len(rows)}\n" for n, rows in enumerate(levels, 1))
    for order, rows in enumerate(levels, 1):
        text += f"\\{order}-grams:\n"
        text += "".join(f"{-rng.random()} {' '.join(row)} {-rng.random()}\n" for row in rows)

    check_scores(write("m.arpa", text + "\\end\\\n"))
    listed = {row for rows in levels for row in rows}
    missing = {row[:end] for row in listed for end in range(1, len(row))} - listed
    assert (f": {len(missing)} {NO_CONTEXT}" in caplog.text) == bool(missing)


def test_the_cost_that_kaldi_states(shared):
    model = asrlm.load_model(shared / "formats/arpa/kaldi/input.arpa")
    assert model.score(["a b"]) == pytest.approx([-4.36082], abs=1e-4)


def test_a_model_with_no_start_marker_is_refused(shared):
    with pytest.raises(asrlm.AsrlmError, match="no <s>"):
        asrlm.load_model(shared / "formats/arpa/kaldi/missing_bos.arpa")


def test_every_sample_is_covered(shared):
    folder = shared / "formats/arpa"
    names = {file.relative_to(folder).as_posix() for file in folder.glob("*/*.*")}
    assert names == {*NOTES, "kaldi/missing_bos.arpa"}
