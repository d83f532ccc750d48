import math
import random
import sys

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import asrlm
from asrlm.models.neural import training
from asrlm.models.neural.loading import train_neural
from asrlm.models.neural.loss import Loss, inclusion_probabilities
from asrlm.models.neural.networks import Dropout, Network
from asrlm.models.neural.settings import NeuralSettings, Shape
from asrlm.models.ngram.training import TrainingData

QUICK = {"size": 48, "epochs": 6, "dropout": 0.0, "learning_rate": 0.01}


def echoes(sentences, seed=0):
    """`X X`, for four X: ln 4 of entropy in three tokens, to a model that looks back two."""
    return [f"{x} {x}" for x in random.Random(seed).choices("pqrs", k=sentences)]


def train(text, held_out=None, out=None, **options):
    data = TrainingData(train=text, held_out=held_out)
    return train_neural(data, NeuralSettings(**QUICK | options), out=out)


@pytest.mark.parametrize(
    ("architecture", "unit"),
    [("feedforward", "word"), ("rnn", "word"), ("lstm", "word"), ("lstm", "char")],
)
def test_a_network_learns_a_source_of_known_entropy(architecture, unit, cli, write):
    text = write("train.txt", "\n".join(echoes(800)))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    kind = ["--architecture", architecture, "--unit", unit]
    trained = cli("train-neural", text, *kind, *options, "-o", "m.safetensors", "--json").json
    test = write("test.txt", "\n".join(echoes(200, seed=1)))
    measured = cli("perplexity", test, "--lm", "m.safetensors", "--json").json
    assert measured["perplexity"] == pytest.approx(4 ** (1 / 3), rel=0.03)
    assert trained["perplexity"] == min(trained["perplexities"])


def test_carried_state_learns_what_the_last_sentence_tells():
    text = ["p", "q", "r"] * 200
    alone, carried = (
        asrlm.perplexity(text[:300], train(text, carry_state=carry).model).perplexity
        for carry in (False, True)
    )
    assert alone == pytest.approx(math.sqrt(3), rel=0.02)
    assert carried < 1.05


def test_the_sampled_loss_trains_the_full_softmax():
    """Rare words are seldom in the sample, so without the correction they would be overrated."""
    counts = np.array([0, 0, *(600 // np.arange(1, 39))])
    targets = torch.tensor(np.repeat(np.arange(40), counts))
    torch.manual_seed(0)
    network = Network(Shape(architecture="feedforward", size=1, window=1), 40)
    torch.nn.init.zeros_(network.embeddings)  # which leaves a unigram model in the biases
    loss, optimiser = Loss(network, counts, 8), torch.optim.Adam([network.biases])
    inputs, memory = targets[None], network.empty_memory(len(targets))
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 0.1 * (1 - step / 300)
        optimiser.zero_grad()
        loss(inputs, inputs >= 0, targets, memory)[0].backward()
        optimiser.step()
    learnt = network.logits(torch.zeros(1)).softmax(0).detach().numpy()
    assert np.abs(learnt - counts / counts.sum()).sum() < 0.1


def test_the_sample_has_the_size_asked_for():
    chances = inclusion_probabilities(100_000 // np.arange(1, 2001), 300)
    assert chances.sum() == pytest.approx(300)
    assert chances.max() == 1


def test_word_dropout_hides_a_word_wherever_it_stands():
    torch.manual_seed(0)
    network = Network(Shape(size=4), 400, Dropout(words=0.25))
    tokens = torch.arange(400).repeat(3, 1)
    network(tokens, network.empty_memory(400))[0].sum().backward()
    unread = (network.embeddings.grad == 0).all(1)
    assert unread.float().mean() == pytest.approx(0.25, abs=0.07)  # 0.25 ** 3 if by place


@pytest.mark.parametrize("architecture", ["rnn", "lstm"])
def test_weight_dropout_drops_recurrent_weights_for_all_steps(architecture):
    torch.manual_seed(0)
    network = Network(Shape(architecture=architecture, size=30), 9, Dropout(weights=0.4))
    before = {name: weights.clone() for name, weights in network.state_dict().items()}
    network(torch.randint(9, (6, 5)), network.empty_memory(5))[0].sum().backward()
    cell = network.layers[0].cell
    assert (cell.weight_hh_l0.grad == 0).float().mean() == pytest.approx(0.4, abs=0.06)
    assert cell.weight_ih_l0.grad.all()
    torch.testing.assert_close(network.state_dict(), before)


def test_averaging_gives_the_mean_of_the_last_epochs_weights(monkeypatch):
    update, seen = training.Trainer._update, []

    def watched_update(trainer, rows, chunk, share_of_rate):
        update(trainer, rows, chunk, share_of_rate)
        if trainer.position.held_out:
            seen.append((trainer.network.embeddings.detach().clone(), share_of_rate))

    monkeypatch.setattr(training.Trainer, "_update", watched_update)
    result = train(echoes(100), epochs=2, average=1, learning_rate=0.001)
    embeddings, shares = zip(*seen, strict=True)
    assert set(shares) == {0.5}
    torch.testing.assert_close(result.model.network.embeddings, torch.stack(embeddings).mean(0))


def test_training_stops_early_and_keeps_the_best_epoch():
    held_out = ["p q", "r s"]  # the better it learns the echo, the worse these score
    result = train(echoes(100), held_out, epochs=40)
    assert len(result.held_out) == np.argmin(result.held_out) + 1 + training.PATIENCE < 40
    found = asrlm.perplexity(held_out, result.model).perplexity
    assert found == pytest.approx(min(result.held_out), rel=1e-4)


def test_unk_is_learnt_from_words_that_occur_once():
    model = train([f"call name{number} now" for number in range(200)]).model
    _, state = model.advance(model.start(), "call")
    assert math.exp(model.advance(state, "stranger")[0]) == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("killed_at", [25, 75])
def test_a_killed_run_goes_on_to_the_very_same_model(killed_at, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "UPDATES_PER_CHECKPOINT", 10)
    text, update, updates = echoes(560), training.Trainer._update, []
    options = {"carry_state": True, "dropout": 0.2, "samples": 3, "epochs": 2}
    options |= {"word_dropout": 0.1, "weight_dropout": 0.3, "average": 1}

    def run(name, limit=math.inf, **changes):
        def mortal_update(*arguments):
            if len(updates) == limit:
                raise KeyboardInterrupt
            updates.append(update(*arguments))

        updates.clear()
        monkeypatch.setattr(training.Trainer, "_update", mortal_update)
        train(text, out=tmp_path / name, **options | changes)
        return (tmp_path / name).read_bytes(), len(updates)

    unbroken, all_updates = run("unbroken")
    with pytest.raises(KeyboardInterrupt):
        run("resumed", killed_at)
    with pytest.raises(asrlm.AsrlmError, match="unfinished training had seed 0"):
        run("resumed", seed=1)
    resumed, remaining = run("resumed")
    assert resumed == unbroken
    assert remaining <= all_updates - killed_at + 10
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "unbroken"]


def test_the_seed_decides_the_model():
    first, again, other = (train(echoes(50), seed=seed, epochs=1).held_out for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--architecture", "lsmt"], "Did you mean 'lstm'?"),
        (["--dropout", "1"], "from 0 to 0.95"),
        (["--architecture", "feedforward", "--weight-dropout", "0.5"], "no recurrent weights"),
        (["--average", "9"], "from 0 to 8"),
        (["--epochs", "0"], "at least 1"),
        (["--device", "gpu"], "cannot use the device 'gpu'"),
        (["-o", "t.txt"], "would replace an input"),
        ([], "too few to hold any out"),
    ],
)
def test_a_bad_request_is_refused(options, message, cli, write):
    run = cli("train-neural", write("t.txt", "red fox\n"), "-o", "m.safetensors", *options)
    assert run.status == 2
    assert message in run.err


def test_without_torch_one_line_says_what_to_install(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    text = write("t.txt", "red fox\n")
    for command in (
        ["train-neural", text, "-o", "m.safetensors"],
        ["perplexity", text, "--lm", write("n.safetensors", "")],
        ["perplexity", text, "--lm", "hf:any/name"],
    ):
        run = cli(*command)
        assert (run.status, run.err.count("\n")) == (2, 1)
        assert "the extra `neural`" in run.err
