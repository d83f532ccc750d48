"""Tuning and posteriors ignore what cannot matter, on lists and on lattices."""

import json
from itertools import product

import numpy as np
import pytest

import asrlm

WORDS = [f"w{letter}" for letter in "abcdefghijkl"]
UTTERANCES, LENGTH = 40, 4


def sentences(seed, count):
    """From a Markov chain: each word has a few likely successors."""
    successors = np.random.default_rng(0).dirichlet([0.3] * len(WORDS), len(WORDS))
    random = np.random.default_rng(seed)
    for _ in range(count):
        states = [random.integers(len(WORDS))]
        while len(states) < LENGTH:
            states.append(random.choice(len(WORDS), p=successors[states[-1]]))
        yield [WORDS[state] for state in states]


def heard(seed):
    """Each utterance's reference, and for each of its words the scores of that and of a rival."""
    random = np.random.default_rng(seed)

    def slot(word):
        rival = random.choice([other for other in WORDS if other != word])
        return {word: random.normal(-8, 1.5), str(rival): random.normal(-10, 1.5)}

    return {
        f"u{number}": (" ".join(words), list(map(slot, words)))
        for number, words in enumerate(sentences(seed, UTTERANCES))
    }


def as_lists(folder, task):
    lines = []
    for utterance, (_, slots) in task.items():
        paths = [(sum(map(dict.get, slots, words)), " ".join(words)) for words in product(*slots)]
        lines += [
            json.dumps({"utterance": utterance, "text": text, "scores": {"acoustic": score}})
            for score, text in sorted(paths, reverse=True)
        ]
    (folder / "lists.jsonl").write_text("\n".join(lines))
    return folder / "lists.jsonl"


def as_lattices(folder, task):
    for utterance, (_, slots) in task.items():
        links = [(node, *link) for node, slot in enumerate(slots) for link in slot.items()]
        lines = ["VERSION=1.0", f"N={len(slots) + 1} L={len(links)}"]
        lines += [f"I={node}" for node in range(len(slots) + 1)]
        lines += [f"J={j} S={n} E={n + 1} W={word} a={a}" for j, (n, word, a) in enumerate(links)]
        (folder / f"{utterance}.slf").write_text("\n".join(lines) + "\n")
    return [folder / f"{utterance}.slf" for utterance in task]


def with_slots(change):
    return lambda task: {u: (text, change(slots)) for u, (text, slots) in task.items()}


def times(factor):
    return with_slots(lambda slots: [{w: factor * a for w, a in s.items()} for s in slots])


def with_hopeless(count, behind):
    """Such hypotheses outnumber the others."""

    def padded(slot):
        unheard = [word for word in WORDS if word not in slot][:count]
        return slot | dict.fromkeys(unheard, min(slot.values()) - behind)

    return with_slots(lambda slots: [*slots[:-1], padded(slots[-1])])


def shuffled(task):
    order = np.random.default_rng(0).permutation(list(task)).tolist()
    return {u: (task[u][0], [dict(reversed(s.items())) for s in task[u][1]]) for u in order}


CHANGES = {
    "shuffled": shuffled,
    "renamed": lambda task: {f"x-{n % 7}-{99 - n}": one for n, one in enumerate(task.values())},
    "times 0.001": times(0.001),
    "times 1,000": times(1000),
    "hopeless by 100": with_hopeless(1, 100),
    "mostly hopeless": with_hopeless(5, 1e6),
}


@pytest.fixture(scope="module")
def models():
    text = [" ".join(words) for words in sentences(100, 400)]
    return [asrlm.train_ngram(text, order=order, smoothing="witten-bell") for order in (2, 1)]


@pytest.fixture(scope="module", params=[(as_lists, 1), (as_lattices, 2)], ids=["lists", "lattices"])
def case(request, tmp_path_factory):
    kind, seed = request.param

    def outcome(task, models):
        """The tuned weights; and without MBR and with it, each reference beside its choice."""
        references = {utterance: text for utterance, (text, _) in task.items()}
        hypotheses = asrlm.read_hypotheses(kind(tmp_path_factory.mktemp("task"), task))
        weights = asrlm.tune(hypotheses, references, lm=models)
        results = [
            asrlm.rescore(hypotheses, lm=models, weights=weights, ref=references, mbr=mbr)
            for mbr in (False, True)
        ]
        assert all(r.evaluation.wer < r.evaluation.first_pass_wer for r in results)
        return weights, [sorted((references[u], r.best[u].text) for u in task) for r in results]

    return outcome, heard(seed)


@pytest.fixture(scope="module")
def unchanged(case, models):
    outcome, task = case
    return outcome(task, models[:1])


@pytest.mark.parametrize("change", CHANGES)
def test_the_choices_do_not_move(case, models, unchanged, change):
    (outcome, task), (weights, choices) = case, unchanged
    changed_weights, changed_choices = outcome(CHANGES[change](task), models[:1])
    assert changed_choices == choices
    # The log odds that the model adds: these fix the posteriors, whatever the size of the scores.
    odds = [w.posterior_scale * w.lm_weights[0] for w in (weights, changed_weights)]
    assert odds[1] == pytest.approx(odds[0], rel=0.002)


def test_the_order_of_the_models_does_not_matter(case, models):
    outcome, task = case
    (weights, choices), (swapped, same) = (outcome(task, order) for order in (models, models[::-1]))
    assert same == choices
    assert swapped.lm_weights[::-1] == pytest.approx(weights.lm_weights, rel=0.002)
