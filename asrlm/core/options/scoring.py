"""The options that change a count of errors. `metrics/settings.py` counts by them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError, choose
from asrlm.core.options import Group, option
from asrlm.core.sentences.hot_words import HotWords
from asrlm.text.case import caseless
from asrlm.text.error_units import ERROR_UNITS
from asrlm.text.languages import ENGLISH, check_served, language_code
from asrlm.text.normalisation import normalisation_steps

_counting = partial(option, panel="Counting errors")


@dataclass(frozen=True, kw_only=True)
class ScoringOptions(Group):
    """For wherever errors are counted. Options that count alike become equal."""

    align: str = _counting("minimum", "minimum|sclite", "The fewest errors, or sclite's costs.")
    normalise: list[str] | Sequence[str] = _counting(
        (),
        "STEPS",
        "Rewrite both sides first: tags, contractions, hyphens, punctuation, or all four; whisper.",
        in_recipe=list[str] | str,
        aliases=("--normalize",),
    )
    merge_compounds: bool = _counting(False, None, "`white paper` equals `whitepaper`.")
    keep_case: bool = _counting(False, None, "Letter case counts.")
    error_unit: str = _counting(
        "mixed", "word|char|mixed", "mixed is characters in scripts with no spaces, else words."
    )
    ignore: list[str] | Sequence[str] = _counting(
        (), "WORDS", "Fillers that are no words: uh,um.", in_recipe=list[str] | str
    )
    language: str | None = _counting(ENGLISH, "CODE", "The language of the text.")

    def __post_init__(self) -> None:
        super().__post_init__()
        choose(self.align, ("minimum", "sclite"), "alignment")
        choose(self.error_unit, ERROR_UNITS, "error unit")
        settle = partial(object.__setattr__, self)
        settle("language", None if self.language is None else language_code(self.language))
        settle("normalise", normalisation_steps(_listed(self.normalise)))
        settle(
            "ignore", tuple(sorted({caseless(w, self.text_language) for w in _listed(self.ignore)}))
        )
        if "whisper" in self.normalise:
            check_served(
                self.text_language, [ENGLISH], "--normalise whisper", "Use --normalise all."
            )
        if any(len(word.split()) > 1 for word in self.ignore):
            raise AsrlmError("--ignore takes single words", remedy="Part them by commas: uh,um.")
        if self.keep_case and "whisper" in self.normalise:
            cause = "--normalise whisper writes lower case, so letter case cannot count"
            raise AsrlmError(cause, remedy="Leave out --keep-case, or use --normalise all.")

    @property
    def text_language(self) -> str:
        return self.language or ENGLISH

    def is_filler(self, word: str) -> bool:
        return bool(self.ignore) and caseless(word, self.text_language) in self.ignore


@dataclass(frozen=True, kw_only=True)
class HotWordOptions(Group):
    """Searches favour them, and their errors are counted apart."""

    hot_words: Path | Iterable[Any] | HotWords | None = option(
        None, "FILE", "Names and phrases to expect: one a line, or JSON Lines by utterance."
    )


@dataclass(frozen=True, kw_only=True)
class LenientScoring(HotWordOptions, ScoringOptions):
    """Those of `wer`, which also has sclite's marks."""

    optional_words: bool = _counting(
        False, None, "A word like (uh) may be left out.", aliases=("-D",)
    )
    fragments: bool = _counting(False, None, "fi- and -ish match fish.", aliases=("-F",))

    def __post_init__(self) -> None:
        super().__post_init__()
        marks = "--optional-words and --fragments"
        lenient, steps = self.optional_words or self.fragments, set(self.normalise)
        if lenient and steps & {"hyphens", "punctuation", "whisper"}:
            cause = "this normalisation would remove the marks of optional words and fragments"
            raise AsrlmError(
                cause, remedy=f"Leave out hyphens, punctuation and whisper, or {marks}."
            )
        if lenient and self.merge_compounds:
            cause = "optional words and fragments form no compounds"
            raise AsrlmError(cause, remedy=f"Leave out --merge-compounds, or {marks}.")
        if self.fragments and self.error_unit == "char":
            cause = "--fragments does not serve the error unit 'char'"
            raise AsrlmError(cause, remedy="It serves: word, mixed.")


def _listed(names: Sequence[str]) -> list[str]:
    lists = [str(names)] if names and isinstance(names, str | bool) else names or ()
    return [name.strip() for listed in lists for name in listed.split(",") if name.strip()]
