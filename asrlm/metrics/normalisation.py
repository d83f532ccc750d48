"""Opt-in rewriting of both sides before scoring, by jiwer's transforms."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from asrlm.core.errors import choose
from asrlm.core.sentences.alternations import Mark, Marked
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.text.case import plain

STEPS = ("tags", "contractions", "hyphens", "punctuation")  # in the order in which they apply
EVERY_STEP = "all"


def normalisation_steps(names: str | Sequence[str]) -> tuple[str, ...]:
    listed = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    for name in listed:
        choose(name, (*STEPS, EVERY_STEP), "normalisation")
    return tuple(step for step in STEPS if step in listed or EVERY_STEP in listed)


def normalise(transcripts: Transcripts, steps: Sequence[str]) -> Transcripts:
    if not steps:
        return transcripts
    rewrite = _rewriter(steps)
    return replace(
        transcripts,
        texts=Corpus.of(map(rewrite, transcripts.texts)),
        alternations={u: _rewrite_runs(t, rewrite) for u, t in transcripts.alternations.items()},
    )


def _rewriter(steps: Sequence[str]) -> Callable[[str], str]:
    jiwer: Any = importlib.import_module("jiwer")  # slow to import, and partly untyped
    transforms = {
        "tags": lambda: partial(_without_tags, jiwer.RemoveKaldiNonWords()),
        "contractions": jiwer.ExpandCommonEnglishContractions,
        "hyphens": lambda: jiwer.SubstituteRegexes({"[-\N{HYPHEN}-\N{EM DASH}]": " "}),
        "punctuation": jiwer.RemovePunctuation,
    }
    chain = jiwer.Compose([transforms[step]() for step in steps])
    return lambda text: str(chain(plain(text.lower())))


def _without_tags(remove: Callable[[str], str], text: str) -> str:
    """After the last closing bracket, jiwer would search to the end from each opening one."""
    end = max(text.rfind("]"), text.rfind(">")) + 1
    return remove(text[:end]) + text[end:]


def _rewrite_runs(tokens: Marked, rewrite: Callable[[str], str]) -> Marked:
    rewritten: list[str | Mark] = []
    for is_text, group in groupby(tokens, lambda token: isinstance(token, str)):
        run: Marked = list(group)
        if is_text:
            run = rewrite(" ".join(map(str, run))).split() or [Mark.NOTHING]
        rewritten += run
    return rewritten
