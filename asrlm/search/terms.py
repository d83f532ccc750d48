"""The terms of the total, each with a name and a rule for tuning its weight:

    total(W) = sum over the terms of weight * term(W)

Inside a search, both terms and weights go by name. `Terms` converts the public `Weights`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.lattice import GRAPH
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.weights import Weights

# Brackets keep these apart from the score columns of any input.
WORDS, OOVS = "<words>", "<oovs>"
HOT_WORDS = "hot_words"

TermWeights = Mapping[str, float]


def model_term(index: int) -> str:
    return f"<lm{index + 1}>"


class Policy(Enum):
    """What tuning does with a term's weight."""

    FIXED = auto()  # leaves it at its default
    FREE = auto()
    NOT_NEGATIVE = auto()
    TIED = auto()  # gives it the sum of the weights of the terms that it is tied to
    IF_IT_GAINS = auto()  # keeps it at 0, unless it saves clearly more errors than chance would


@dataclass(frozen=True)
class Term:
    name: str
    policy: Policy = Policy.FREE
    default: float | None = 0.0  # if the weights do not name it; None: it is then not measured
    start: float | None = 0.0  # for tuning's first search; None: tuning leaves the term out
    tied_to: tuple[str, ...] = ()
    follows_tie: bool = False  # by default it has the weight of the first that it is tied to
    is_recognisers: bool = False  # its values are as large or small as the acoustic score's
    in_nats: bool = False  # its default grows with an LM weight above 1, as the totals do
    needs: str = ""  # it has the weight of its tie while that term's is above 0, and else 0
    companions: tuple[str, ...] = ()  # terms that are 0 where they are lacking, at any weight


class Terms(Mapping[str, Term]):
    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = {term.name: term for term in terms}
        self.models = [name for name in map(model_term, range(len(self))) if name in self]
        others = *self.models, WORDS, OOVS, *(name for name in self if self[name].needs)
        self.columns = [name for name in self if name not in others]

    @staticmethod
    def of(columns: Sequence[str], others: Iterable[Term] = ()) -> "Terms":
        """Those of an input's score columns, and others, which replace a column of their name."""
        added = Terms(others)
        # What is left of Kaldi's graph score belongs with the language model.
        lms = tuple(added.models or [name for name in columns if name == OLD_LM])
        known = {
            ACOUSTIC: Term(ACOUSTIC, Policy.FIXED, default=1.0, start=1.0),
            GRAPH: Term(GRAPH, Policy.TIED, tied_to=lms, follows_tie=True),
        }
        given = (known.get(name, Term(name, is_recognisers=True)) for name in columns)
        return Terms([*given, *added.values()])

    def __getitem__(self, name: str) -> Term:
        return self._terms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def label(self, name: str) -> str:
        """What users see of a name."""
        return name if name in self.columns or name[1:-1] in self else name[1:-1]

    def having(self, policy: Policy) -> list[str]:
        return [name for name, term in self.items() if term.policy is policy]

    def with_policy(self, policy: Policy, *names: str) -> "Terms":
        return Terms(replace(t, policy=policy) if t.name in names else t for t in self.values())

    def defaults(self) -> Weights:
        return self.as_weights({name: term.default or 0.0 for name, term in self.items()})

    def to_tune(self, held: TermWeights | None) -> "Terms":
        """Those that tuning measures. The columns in `held` are fixed at the weights there."""
        self._check_columns(held := held or {})
        if ACOUSTIC in held:
            remedy = "It stays at 1, and the other weights are relative to it."
            raise AsrlmError("the acoustic weight is not tuned", remedy=remedy)
        fixed = {name: Term(name, Policy.FIXED, weight, weight) for name, weight in held.items()}
        terms = (fixed.get(name, term) for name, term in self.items())
        return Terms(t for t in terms if t.start is not None and held.get(t.needs, 1) > 0)

    def weights_of(self, weights: Weights) -> TermWeights:
        """The weight of each term that is to be measured."""
        weights.check_models(len(self.models))
        self._check_columns(weights.column_weights)
        given = dict(zip(self.models, weights.lm_weights, strict=True), **weights.column_weights)
        given |= {WORDS: weights.word_bonus, OOVS: weights.oov_penalty}
        found = {name: given.get(name, self._default(name, given)) for name in self}
        return {name: float(weight) for name, weight in found.items() if weight is not None}

    def as_weights(self, by_name: TermWeights, posterior_scale: float | None = None) -> Weights:
        """They name every other column, so an input that lacks one refuses them."""
        return Weights(
            lm_weights=tuple(by_name[name] for name in self.models),
            word_bonus=by_name.get(WORDS, 0.0),
            oov_penalty=by_name.get(OOVS, 0.0),
            column_weights={name: by_name[name] for name in self.columns if name != ACOUSTIC},
            posterior_scale=posterior_scale,
        )

    def _default(self, name: str, given: TermWeights) -> float | None:
        term = self[name]
        if term.needs:
            tie, need = (given.get(n, self._default(n, given)) for n in (*term.tied_to, term.needs))
            return tie if tie is None or (need or 0) > 0 else 0.0
        if term.follows_tie and term.tied_to:
            return given.get(term.tied_to[0], 0.0)
        if term.in_nats and term.default:
            return term.default * max(1.0, sum(given.get(lm, 0) for lm in (*self.models, OLD_LM)))
        return term.default

    def _check_columns(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.columns and not any(name in t.companions for t in self.values()):
                remedy = f"{suggest(name, self.columns)} Some need --lm or another option. If the "
                remedy += "weights were tuned on another kind of input, tune again."
                if name == HOT_WORDS:
                    remedy = "It weighs hot words: give their list with --hot-words."
                elif name == GRAPH:
                    remedy = "It is what --old-lm leaves of the graph cost: give that model too."
                raise AsrlmError(f"unknown score column {quote(name)}", remedy=remedy)
