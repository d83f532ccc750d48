"""The three classic algorithms (Rabiner, 1989), over a stream `<s> words </s> <s> ...`.

a[i, j] is P(state j | state i), and b[w, j] is P(word w | state j).
"""

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.models.hmm import STOP
from asrlm.core.sentences.vocabulary import START_ID


@kernel
def forward(a: Floats, b: Floats, stream: Integers) -> tuple[Floats, Floats]:
    """alpha[t, j] = P(state j at t | the words up to t), and P(word t | the words before it).

    alpha[t, j] is proportional to sum_i alpha[t - 1, i] a[i, j] b[w_t, j]. The number that it is
    divided by, to keep it from underflow, is just the word's probability.
    """
    states = len(a)
    alpha, scales = np.zeros((len(stream), states)), np.ones(len(stream))
    for t, word in enumerate(stream):
        now = alpha[t]
        if word == START_ID:
            now[STOP] = 1.0
            continue
        for i in range(states):
            before = alpha[t - 1, i]
            for j in range(states):
                now[j] += before * a[i, j]
        now *= b[word]
        scales[t] = now.sum()
        if scales[t] > 0:
            now /= scales[t]
    return alpha, scales


@kernel
def forward_backward(a: Floats, b: Floats, stream: Integers) -> tuple[Floats, Floats, float]:
    """P(state j at t | the sentence), the expected count of each transition, and ln P(stream)."""
    states, a_transposed = len(a), a.T.copy()
    posteriors, scales = forward(a, b, stream)  # alpha, until it is multiplied by beta below
    moves, beta, ahead = np.zeros_like(a), np.ones(states), np.empty(states)
    for t in range(len(stream) - 1, -1, -1):
        if stream[t] == START_ID:
            posteriors[t], beta[:] = 0.0, 1.0
            continue
        for j in range(states):
            posteriors[t, j] *= beta[j]
            ahead[j] = b[stream[t], j] * beta[j] / scales[t]
        beta[:] = 0.0
        for i in range(states):
            before, after = posteriors[t - 1, i], ahead[i]
            for j in range(states):
                moves[i, j] += before * ahead[j]
            for j in range(states):
                beta[j] += after * a_transposed[i, j]
    return posteriors, moves * a, np.log(scales).sum()


def best_paths(a: Floats, b: Floats, words: Integers) -> tuple[Floats, Integers]:
    """The forward pass with a maximum in place of the sum: for each word and state, ln P of the
    likeliest path to it, and the state that it comes from."""
    log_a, best = log_of(a), np.where(np.arange(len(a)) == STOP, 0.0, -np.inf)
    scores, sources = log_of(b[words]), np.empty((len(words), len(a)), np.int32)
    for t in range(len(words)):
        paths = best[:, None] + log_a
        sources[t], scores[t] = paths.argmax(axis=0), scores[t] + paths.max(axis=0)
        best = scores[t]
    return scores, sources


def viterbi(a: Floats, b: Floats, words: Integers) -> list[int]:
    """The likeliest state for each word."""
    scores, sources = best_paths(a, b, words)
    path = scores[-1:].argmax(axis=1).tolist()
    for source in sources[:0:-1]:
        path.append(int(source[path[-1]]))
    return list(reversed(path))
