"""What `predict` finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.core.display import Result, printable
from asrlm.report.table import Table


@dataclass(frozen=True, kw_only=True)
class Guess:
    word: str
    probability: float | None  # None from a model that gives none, such as a plain grammar
    surprisal: float | None  # -log2 P, in bits
    rank: int | None  # 1 + the number of likelier words; None if the word is impossible
    oov: bool = False
    tag: str | None = None  # from an HMM: the word's state on the likeliest path


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    words: Sequence[Guess]  # those of the prefix
    next_words: Sequence[Guess]  # likeliest first
    samples: Sequence[str]  # the prefix, carried on at random

    def _summary(self) -> str:
        return f"next: {', '.join(guess.word for guess in self.next_words) or 'nothing'}"

    def _parts(self) -> list[str | Table]:
        parts: list[str | Table] = [_table("word", self.words)] if self.words else []
        parts.append(_table("next", self.next_words) if self.next_words else "Nothing can follow.")
        if self.samples:
            parts.append("\n".join(map(printable, self.samples)))
        return parts


def _table(heading: str, guesses: Sequence[Guess]) -> Table:
    rows = [
        [
            guess.word,
            "-" if guess.probability is None else f"{guess.probability:.4g}",
            "-" if guess.surprisal is None else f"{guess.surprisal:.2f}",
            f"{guess.rank:,}" if guess.rank else "-",
            " ".join(filter(None, [guess.tag, "OOV" * guess.oov])),
        ]
        for guess in guesses
    ]
    last = "tag" if guesses[0].tag else ""
    return Table([heading, "P", "bits", "rank", last], rows, text_columns=(0, 4))
