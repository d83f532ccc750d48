"""The weights of the terms in a hypothesis's total."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from asrlm.core.errors import AsrlmError


@dataclass(frozen=True, kw_only=True)
class Weights:
    """`lm_weights` pair with the models by position. An unnamed column has weight 0, except
    `acoustic`, which has 1. The bonus and the penalty are both added, so a penalty is negative.

    `lm_names` says which model each of `lm_weights` was tuned for. Posteriors are in proportion to
    exp(`posterior_scale` * total). `calibration` turns them into words' confidences. Tuning fills
    in all three."""

    lm_weights: tuple[float, ...] = ()
    word_bonus: float = 0.0
    oov_penalty: float = 0.0
    column_weights: Mapping[str, float] = field(default_factory=dict)
    lm_names: tuple[str, ...] = ()
    posterior_scale: float | None = None
    calibration: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        weights = (*self.lm_weights, *self.column_weights.values(), *self.calibration.values())
        if not all(map(math.isfinite, (*weights, self.word_bonus, self.oov_penalty))):
            raise AsrlmError("a weight is infinite or NaN", remedy="Give finite numbers.")
        if self.lm_names and len(self.lm_names) != len(self.lm_weights):
            cause = f"{len(self.lm_weights)} LM weight(s), but {len(self.lm_names)} LM name(s)"
            raise AsrlmError(cause, remedy="Give one name for each weight, or no names.")
        if self.posterior_scale is not None and not 0 < self.posterior_scale < math.inf:
            cause = f"the posterior scale is {self.posterior_scale}"
            raise AsrlmError(cause, remedy="Give a finite number above 0, or leave it out.")

    def check_models(self, models: int) -> None:
        if len(self.lm_weights) == models:
            return
        remedy = (
            "Give one --lm-weight for each --lm, or find the weights with `asrlm tune` "
            "and pass them with --weights."
            if models
            else "Name each model with --lm. To weigh a score that the input already has, "
            "use --column-weight old_lm=W, where W is the first pass's LM weight."
        )
        cause = f"{models} language model(s), but {len(self.lm_weights)} LM weight(s)"
        raise AsrlmError(cause, remedy=remedy)
