"""Do the hypotheses, the model and the references spell their words alike?"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Flags, Floats
from asrlm.core.corpus import Corpus
from asrlm.core.errors import list_some
from asrlm.core.interfaces import LanguageModel
from asrlm.core.vocabulary import UNKNOWN_ID, Vocabulary, fold
from asrlm.diagnosis.evidence import Evidence, Fact, Finding

HIGH_OOV_RATE = 0.05
CASE_SHARE = 0.01
LOPSIDED = 10  # a trait is a mismatch when one side has this many times the other's share
TAG = re.compile(r"<.*>|\[.*\]|![A-Z_]+|\+\+.*\+\+|%[A-Za-z]+|\(\w+-?\)")


class Trait(NamedTuple):
    check: str
    name: str
    share: float  # of the words, from which on it matters
    holds_for: Callable[[str], bool]
    remedy: str


def _is_piece(word: str) -> bool:
    return word.startswith(("\N{LOWER ONE EIGHTH BLOCK}", "##", "Ġ")) or word.endswith("@@")


def _is_punctuated(word: str) -> bool:
    """Apostrophes and hyphens belong to words."""
    edges = {word[0], word[-1]} - set("'-_\N{RIGHT SINGLE QUOTATION MARK}")
    return not _is_piece(word) and any(unicodedata.category(c)[0] == "P" for c in edges)


TRAITS = (
    Trait(
        "subwords",
        "subword pieces",
        0.02,
        _is_piece,
        "Join the pieces with the tokeniser that cut them, so that all sides have whole words.",
    ),
    Trait(
        "punctuation",
        "punctuated words",
        0.02,
        _is_punctuated,
        "Remove the punctuation from that side. `asrlm prepare` does so for training text, and "
        "`asrlm wer --normalise punctuation` for scoring.",
    ),
    Trait(
        "apostrophes",
        "words with a curly apostrophe",
        0.001,
        lambda word: "\N{RIGHT SINGLE QUOTATION MARK}" in word[1:-1],
        "Write ' on every side. `asrlm prepare` does so for training text.",
    ),
    Trait(
        "digits",
        "words with digits",
        0.003,
        lambda word: any(map(str.isdigit, word)),
        "Write numbers the same way on every side: all in digits, or all spelled out.",
    ),
)


class Side(NamedTuple):
    """Distinct words, and the share of running text that each has."""

    name: str
    words: Sequence[str]
    shares: Floats

    @staticmethod
    def of(name: str, text: Corpus) -> "Side":
        counts = np.bincount(text.ids, minlength=len(text.words))
        return Side(name, text.words, counts / max(len(text.ids), 1))

    def having(self, holds_for: Callable[[str], bool]) -> tuple[float, list[str]]:
        """The share of such words, and the commonest of them."""
        flags: Flags = np.array([holds_for(word) for word in self.words], np.bool_)
        rows = np.flatnonzero(flags & (self.shares > 0))
        commonest = rows[np.argsort(-self.shares[rows], kind="stable")[:10]]
        return float(self.shares[rows].sum()), [self.words[row] for row in commonest.tolist()]


def check_vocabulary(evidence: Evidence) -> Iterator[Finding | Fact]:
    hypotheses = Side.of("the hypotheses", evidence.first_pass.texts)
    said = Side.of("the references", (evidence.references or evidence.first_pass).texts)
    for named in evidence.models:
        if isinstance(vocabulary := getattr(named.model, "vocabulary", None), Vocabulary):
            yield from _unknown_words(hypotheses, said, vocabulary, named.name)


def _unknown_words(
    side: Side, said: Side, vocabulary: Vocabulary, model: str
) -> Iterator[Finding | Fact]:
    def is_unknown(word: str) -> bool:
        return vocabulary.id(word) == UNKNOWN_ID

    rate, commonest = side.having(is_unknown)
    text = f"{rate:.2%} of the first pass's words are unknown to {model}"
    text += f", most often {list_some(commonest, 10)}" if commonest else ""
    yield Fact("oov", {"model": model, "rate": rate, "commonest": commonest}, text)

    folded = set(map(fold, vocabulary))
    by_case, examples = side.having(lambda word: is_unknown(word) and fold(word) in folded)
    if by_case > CASE_SHARE:
        yield Finding(
            "case",
            f"Letter case differs: {model} tells upper from lower case, and knows {by_case:.1%} of "
            f"the first pass's words only in another case, such as {list_some(examples[:3])}.",
            "Train the model on text in one case "
            "(`asrlm prepare`, with --by-line for transcripts); such a model reads any case.",
            min(0.55 + 4 * by_case, 0.95),
        )
    # Unknown words that nobody said are the recogniser's errors, which the model rightly punishes.
    if min(rate, said.having(is_unknown)[0]) > HIGH_OOV_RATE:
        yield Finding(
            "oov",
            f"Many words are out of vocabulary: {text}. The model cannot tell them apart.",
            "Mend any difference in spelling first. Then train on more text of this kind, keep a "
            "larger vocabulary, and let `asrlm tune` set the OOV penalty.",
            min(0.3 + rate, 0.55),  # below the mismatches, of which it is often a symptom
        )


def check_conventions(evidence: Evidence) -> Iterator[Finding]:
    hypotheses = Side.of("the hypotheses", evidence.first_pass.texts)
    others = [Side.of("the references", evidence.references.texts)] if evidence.references else []
    for named in evidence.models:
        if named.predictions and isinstance(named.model, LanguageModel):
            words = named.model.vocabulary
            others.append(Side(f"what {named.name} expects", words, named.predictions.mean))
    for trait in TRAITS:
        yield from _mismatches(trait, hypotheses, others)


def _mismatches(trait: Trait, hypotheses: Side, others: Sequence[Side]) -> Iterator[Finding]:
    def measure(side: Side) -> tuple[float, list[str], str]:
        return *side.having(lambda w: trait.holds_for(w) and not TAG.fullmatch(w)), side.name

    own = measure(hypotheses)
    for other in others:
        (low, _, lacking), (high, examples, having) = sorted([own, measure(other)])
        if high > trait.share and high > LOPSIDED * low:
            yield Finding(
                trait.check,
                f"Spelling differs: {trait.name}, such as {list_some(examples[:3])}, make up "
                f"{high:.1%} of {having}, but {low:.1%} of {lacking}.",
                trait.remedy,
                min(0.55 + 4 * high, 0.95),
            )
