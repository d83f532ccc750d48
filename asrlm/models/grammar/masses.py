"""Sums over infinitely many derivations: those that end, those that yield nothing, unit chains."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array, eye_array
from scipy.sparse.linalg import splu

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError
from asrlm.models.grammar.binary import NONE, BinaryGrammar
from asrlm.models.grammar.cleaning import derivable

_NEWTON_STEPS = 500
_SQUARINGS = 60


class InfiniteMassError(AsrlmError):
    """Rules that sum to a little over 1 can, through recursion, sum to infinity."""

    def __init__(self, grammar: BinaryGrammar) -> None:
        totals = np.bincount(grammar.heads, grammar.probabilities, grammar.size)
        symbol = grammar.source.symbols[int(np.argmax(totals[: len(grammar.source.symbols)]))]
        rule = grammar.source.alternatives[symbol][0]
        super().__init__(
            f"the probabilities of {symbol} sum to over 1, and recursion makes the total infinite",
            path=rule.path,
            line=rule.line,
            remedy="Make them sum to exactly 1.",
        )


def ending_mass(grammar: BinaryGrammar) -> Floats:
    """For each symbol of a trimmed grammar, the probability that a derivation from it ends."""
    ones = np.ones(grammar.size + 1)
    return ones if _surely_ends(grammar, ones) else _least_solution(grammar, word_value=1.0)


def _surely_ends(grammar: BinaryGrammar, ones: Floats) -> bool:
    """In a trimmed grammar whose rules sum to 1, derivations end unless they tend to grow.

    That is, unless the matrix of expected children has an eigenvalue above 1, in which case its
    chains have no positive sum. This settles borderline grammars, where Newton loses digits.
    """
    sums = np.bincount(grammar.heads, grammar.probabilities, grammar.size) + grammar.is_word
    if np.abs(sums - 1).max() > 1e-12:
        return False
    try:
        return bool((chain_solver(unit_matrix(grammar, ones) * (1 - 1e-9))(ones[:-1]) > 0).all())
    except RuntimeError:
        return False


def empty_mass(grammar: BinaryGrammar) -> Floats:
    """For each symbol, the probability that it yields no word."""
    return _least_solution(grammar, word_value=0.0)


def _least_solution(grammar: BinaryGrammar, word_value: float) -> Floats:
    """The least x with x[A] = the sum over rules A -> B C of p x[B] x[C], and x[NONE] = 1.

    Newton's method from 0 finds it even where plain iteration crawls, as for
    S -> S S [0.5] | 'a' [0.5] (Etessami and Yannakakis, 2009).
    """
    x = np.append(grammar.is_word * word_value, 1.0)
    children = np.column_stack([grammar.lefts, grammar.rights]).tolist()
    given = {NONE, *np.flatnonzero(x[:-1]).tolist()}
    positive = derivable(zip(grammar.heads.tolist(), children, strict=True), given)
    unknown = np.array(sorted(positive - given), np.int64)
    previous_error = np.inf
    for _ in range(_NEWTON_STEPS):
        terms = grammar.probabilities * x[grammar.lefts] * x[grammar.rights]
        target = np.bincount(grammar.heads, terms, grammar.size)[unknown]
        gap = target - x[unknown]
        error = np.max(np.abs(gap) / np.maximum(target, 1e-280), initial=0)
        if error < 1e-15 or previous_error <= error < 1e-10:  # or only rounding is left
            return x
        previous_error = error
        try:
            x[unknown] += chain_solver(unit_matrix(grammar, x)[unknown][:, unknown])(gap)
        except RuntimeError:  # the matrix is singular
            break
        if not ((x >= 0) & (x < 1e30)).all():
            break
    raise InfiniteMassError(grammar)


def unit_matrix(grammar: BinaryGrammar, sibling_mass: Floats) -> csc_array:
    """M[A, B]: the probability of A -> B in one step, with B's sibling worth `sibling_mass`.

    At the empty mass these are the steps that add no word. It is also Newton's Jacobian.
    """
    by_left = grammar.matrix(grammar.lefts, grammar.probabilities * sibling_mass[grammar.rights])
    by_right = grammar.matrix(grammar.rights, grammar.probabilities * sibling_mass[grammar.lefts])
    return csc_array(by_left + by_right)


def unit_closure(grammar: BinaryGrammar, empty: Floats) -> csc_array:
    """U[A, B]: the probability that A rewrites to B alone, in any number of steps, 0 included.

    U = I + M + M^2 + ... = (I + M)(I + M^2)(I + M^4)..., which stays as sparse as U itself.
    """
    power = unit_matrix(grammar, empty)
    closure = csc_array(eye_array(grammar.size))
    for _ in range(_SQUARINGS):
        entries = closure.nnz
        closure = csc_array(closure + closure @ power)
        largest = power.data.max(initial=0)
        if closure.nnz == entries and largest < 1e-20:
            return closure
        if largest > 1e30:
            break
        power = csc_array(power @ power)
    raise InfiniteMassError(grammar)


def chain_solver(steps: csc_array) -> Callable[[Floats], Floats]:
    """The function b -> (I + M + M^2 + ...) b, for the matrix M of `steps`.

    Pivots stay on the diagonal, so no sum mixes signs, and a zero in the result is exactly 0.
    """
    factors = splu(csc_array(eye_array(steps.shape[0]) - steps), diag_pivot_thresh=0)
    return lambda values: factors.solve(np.asarray(values, np.float64))


def conditioned(grammar: BinaryGrammar, mass: Floats) -> Floats:
    """The rules' probabilities given that the derivation ends: p x[B] x[C] / x[A].

    They sum to 1 for each symbol, and divide every tree's probability by its root's `mass`.
    """
    terms = grammar.probabilities * mass[grammar.lefts] * mass[grammar.rights]
    result: Floats = np.divide(
        terms, mass[grammar.heads], out=np.zeros_like(terms), where=terms > 0
    )
    return result
