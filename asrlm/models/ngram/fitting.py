"""A smoother fitted to counts. A user's own is held to its contract, for every history."""

from collections.abc import Callable

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import AsrlmError, quote
from asrlm.metrics.distributions import gives_probabilities, is_users_own
from asrlm.models.ngram.count_view import CountView
from asrlm.models.ngram.counts import NgramCounts
from asrlm.models.ngram.smoothing.base import Estimate, Histories, LowerOrders, Smoother

TOLERANCE = 1e-4
ROUNDING = 1e-6  # of the lower order, which is stored in 32 bits; a back-off weight magnifies it


class FittedSmoother:
    def __init__(
        self, smoother: Smoother, counts: NgramCounts, order: int, held_out: Integers | None
    ) -> None:
        """`held_out` is a token stream; a method that needs one and has none takes a sample."""
        self.lower_orders = getattr(smoother, "lower_orders", LowerOrders.COUNTS)
        self.view = CountView(counts, order, self.lower_orders, held_out)
        self.floor = 0.0 if self.lower_orders is LowerOrders.ZERO else 1 / self.view.predictable
        self._smoother, self._vocabulary = smoother, counts.vocabulary
        self.estimator = smoother.fit(self.view)
        if not callable(self.estimator):
            raise self._fault("`fit` returns no function", "Return one that takes `Histories`.")

    def estimate(self, histories: Histories, entry_of: Callable[[int], int]) -> Estimate:
        """`entry_of` finds a history of the block in the trie, in case it has to be named."""
        answer = self.estimator(histories)
        if not is_users_own(self._smoother):
            return answer
        estimate = self._as_arrays(answer, histories)
        probabilities, backoffs = estimate

        def after(faulty: Floats) -> str:
            return self._after(entry_of(int(faulty.argmax())), histories.order - 1)

        invalid = histories.sum(_is_invalid(probabilities)) + _is_invalid(backoffs)
        if invalid.any():
            cause = f"{after(invalid)}, a probability or back-off weight is negative or no number"
            raise self._fault(cause, "Give probabilities, not their logs.")
        unseen_below = (self.floor > 0) - histories.sum(histories.lower)
        sums = histories.sum(probabilities) + backoffs * unseen_below
        excess = np.abs(sums - 1) - TOLERANCE - ROUNDING * backoffs
        if excess.max() > 0 and gives_probabilities(self._smoother):
            raise self._fault(
                f"{after(excess)}, the probabilities of all next words sum to "
                f"{sums[excess.argmax()]:.5g}, not 1",
                "The back-off weight must give the unseen words just what the seen ones leave. "
                "For scores that only rank, set `gives_probabilities = False`.",
            )
        return estimate

    def _as_arrays(self, answer: Estimate, histories: Histories) -> Estimate:
        try:
            pairs = zip(answer, (histories.counts, histories.distinct), strict=True)
            return Estimate(*(np.broadcast_to(np.asarray(a, float), b.shape) for a, b in pairs))
        except (TypeError, ValueError):
            remedy = "Return Estimate(a probability for each n-gram, a weight for each history)."
            raise self._fault("its estimate has the wrong form", remedy) from None

    def _after(self, entry: int, length: int) -> str:
        if not length:
            return "after the empty history"
        [words] = self.view.trie.spell(slice(entry, entry + 1), length).tolist()
        return f"after {quote(' '.join(self._vocabulary[word] for word in words))}"

    def _fault(self, cause: str, remedy: str) -> AsrlmError:
        return AsrlmError(f"the smoother {type(self._smoother).__name__}: {cause}", remedy=remedy)


def _is_invalid(values: Floats) -> Floats:
    return 1.0 - (np.isfinite(values) & (values >= 0))
