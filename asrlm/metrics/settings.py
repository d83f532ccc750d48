"""Counting errors as the scoring options say, and the one line that records those.

Whatever counts errors asks these settings, so that tuning minimises what will be reported.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import numpy as np
import xxhash

import asrlm
from asrlm.core.compute.arrays import Integers
from asrlm.core.options import Group
from asrlm.core.options.scoring import LenientScoring
from asrlm.core.sentences.alternations import Mark, Marked
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.hot_words import HotWords
from asrlm.core.sentences.transcripts import Transcripts, check_pairing
from asrlm.metrics.alignment import WordKey, align_ids
from asrlm.metrics.characters import CharacterErrors, character_errors
from asrlm.metrics.compounds import with_compounds
from asrlm.metrics.confidence import measure_ctm
from asrlm.metrics.listed import split_errors
from asrlm.metrics.networks import Leniency
from asrlm.metrics.spans import Spans, Verdicts, spans_of
from asrlm.metrics.wer import AlignedTranscripts, WordErrors, align_pairs
from asrlm.text.case import caseless, composed, fold, lower, visible
from asrlm.text.error_units import ERROR_UNITS, has_unspaced
from asrlm.text.normalisation import WORD_STEPS, normalise


@dataclass(frozen=True, kw_only=True)
class SignedErrors(WordErrors):
    """With the line that says how they were counted, which is printed unless that is as usual."""

    signature: str
    _is_usual: bool = field(repr=False)

    def __str__(self) -> str:
        signed = "" if self._is_usual else f"\nsignature: {self.signature}"
        return f"{self._counts()}{signed}"

    def _counts(self) -> str:
        return super().__str__()


@dataclass(frozen=True, kw_only=True)
class ScoringSettings(LenientScoring):
    @staticmethod
    def of(options: Group) -> "ScoringSettings":
        """From the group, or from any larger one that includes it."""
        declared = ScoringSettings.declared()
        given = {o.name: getattr(options, o.name, None) for o in declared}
        return ScoringSettings(**{name: v for name, v in given.items() if v is not None})

    @property
    def is_usual(self) -> bool:
        """Hot words change no count."""
        return not replace(self, hot_words=None).given()

    @property
    def key(self) -> WordKey:
        """Units match if their keys are equal."""
        language = self.text_language
        return composed if self.keep_case else lambda word: caseless(word, language)

    def units(self, texts: Corpus) -> Corpus:
        """The texts as they are compared: two that come out equal have the same errors."""
        return self._rewritten(texts).respell(self.key)

    def word_units(self, words: Sequence[str]) -> Corpus:
        """A text of units for each word, taken alone, as on a lattice's links."""
        return self.units(Corpus.of_words(words))

    def tells_apart(self, texts: Corpus) -> bool:
        """True only if texts that are written differently also have different units."""
        is_rewritten = self.normalise or self.ignore or self._cuts(texts) or _has_invisible(texts)
        keys = self.key(" ".join(texts.words)).split()
        return not is_rewritten and len(set(keys)) == len(texts.words)

    def pair_errors(
        self, references: Transcripts, utterances: Sequence[str], texts: Corpus
    ) -> Integers:
        """The errors of text i against the reference of utterance i, which may have many texts."""
        hypotheses = Transcripts(utterances, self._rewritten(texts))
        return self._aligned(utterances, references, hypotheses).alignments.errors

    def unit_errors(self, truths: Corpus, texts: Corpus) -> Integers:
        """The same for pairs that were both taken from one result of `units`."""
        alignments = align_ids(truths, texts, self.align)
        pairs = AlignedTranscripts([""] * len(texts), truths, texts, alignments)
        return self._with_compounds(pairs).alignments.errors

    def aligned(
        self, references: Transcripts, output: Transcripts, missing: str = "error"
    ) -> AlignedTranscripts:
        check_pairing(references, output, missing)
        as_given, output = output, self._rewritten_side(output)
        paired = replace(output, texts=output.select(references.utterances))
        aligned = self._aligned(references.utterances, references, paired)
        judge = partial(self._verdicts, aligned)
        aligned = replace(aligned, confidence=measure_ctm(output, aligned.utterances, judge))
        if not isinstance(self.hot_words, HotWords):
            return aligned
        is_uncut = self.error_unit == "word" and has_unspaced("".join(references.texts.words))
        if is_uncut or self.error_unit == "char":  # phrases are made of mixed units
            words = replace(self, error_unit="mixed").aligned(references, as_given, missing)
            return replace(aligned, listed=words.listed, unlisted=words.unlisted)
        listed, unlisted = split_errors(aligned, self._rewritten_phrases(self.hot_words))
        return replace(aligned, listed=listed, unlisted=unlisted)

    def spans(self, texts: Corpus, units: Corpus) -> Spans:
        return spans_of(texts, units, self._rewritten)

    def verdicts(
        self, references: Transcripts, utterances: Sequence[str], texts: Corpus
    ) -> Verdicts:
        """On each word of text i, against the reference of utterance i."""
        hypotheses = Transcripts(utterances, self._rewritten(texts))
        return self._verdicts(self._aligned(utterances, references, hypotheses), texts)

    def errors(self, references: Transcripts, output: Transcripts) -> WordErrors:
        """Of a search's choices, which were paired with the references when they were read."""
        return self.aligned(references, output, missing="deleted").word_errors()

    def signed_errors(
        self, references: Transcripts, output: Transcripts, missing: str
    ) -> SignedErrors:
        return SignedErrors(
            **vars(self.errors(references, output)),
            signature=self.signature(references, missing),
            _is_usual=self.is_usual,
        )

    def character_errors(
        self, references: Transcripts, output: Transcripts, missing: str = "error"
    ) -> CharacterErrors:
        words = replace(self, error_unit="word", merge_compounds=False, hot_words=None)
        return character_errors(words.aligned(references, output, missing), self.align, self.key)

    def signature(self, references: Transcripts, missing: str = "error", **more: str) -> str:
        fields = {
            "asrlm": asrlm.__version__,
            "align": self.align,
            "case": "kept" if self.keep_case else "ignored",
            "normalise": ",".join(self.normalise) or "no",
            "compounds": "merged" if self.merge_compounds else "no",
            "unit": self.error_unit,
            "ignore": ",".join(self.ignore) or "no",
            "language": self.language,
            "optional": "yes" if self.optional_words else "no",
            "fragments": "yes" if self.fragments else "no",
            "missing": missing,
            "ref": reference_digest(references, composed if self.keep_case else fold),
        }
        return "|".join(f"{key}:{value}" for key, value in (fields | more).items())

    @property
    def _leniency(self) -> Leniency:
        return Leniency(self.optional_words, self.fragments, self.key)

    def _verdicts(self, aligned: AlignedTranscripts, texts: Corpus) -> Verdicts:
        return Verdicts.of(self.spans(texts, aligned.hypotheses), aligned.alignments)

    def _aligned(
        self, utterances: Sequence[str], references: Transcripts, rewritten: Transcripts
    ) -> AlignedTranscripts:
        said, heard = self._rewritten_side(references), rewritten.texts
        aligned = align_pairs(
            utterances, said, heard, rewritten.alternations, self.align, self._leniency
        )
        return replace(self._with_compounds(aligned), error_unit=self.error_unit)

    def _with_compounds(self, aligned: AlignedTranscripts) -> AlignedTranscripts:
        merges = self.merge_compounds and self.error_unit != "char"
        return with_compounds(aligned, self.align, self.key) if merges else aligned

    def _rewritten_phrases(self, hot_words: HotWords) -> HotWords:
        phrases = Corpus.of(hot_words.phrases())
        if (rewritten := self._rewritten(phrases)) is phrases:
            return hot_words
        return hot_words.rewritten(dict(zip(phrases, rewritten, strict=True)))

    def _rewritten_side(self, side: Transcripts) -> Transcripts:
        alternations = {u: self._rewritten_runs(t) for u, t in side.alternations.items()}
        return replace(side, texts=self._rewritten(side.texts), alternations=alternations)

    def _rewritten_runs(self, tokens: Marked) -> Marked:
        rewritten: list[str | Mark] = []
        for is_text, group in groupby(tokens, lambda token: isinstance(token, str)):
            run: Marked = list(group)
            if is_text:
                words = self._normalised(visible(" ".join(map(str, run))))
                run = [unit for word in words for unit in self._cut(word)] or [Mark.NOTHING]
            rewritten += run
        return rewritten

    def _rewritten(self, texts: Corpus) -> Corpus:
        """Where it can, a step sees each distinct word once. Plain text passes untouched."""
        if _has_invisible(texts):
            texts = texts.expand(lambda word: visible(word).split())
        if not set(self.normalise) <= set(WORD_STEPS):
            texts = Corpus.of(" ".join(self._normalised(text)) for text in texts)
        elif self.normalise or self.ignore:
            texts = texts.expand(self._normalised)
        return texts.expand(self._cut) if self._cuts(texts) else texts

    def _cuts(self, texts: Corpus) -> bool:
        is_mixed = self.error_unit == "mixed" and has_unspaced("".join(texts.words))
        return is_mixed or self.error_unit == "char"

    def _normalised(self, text: str) -> list[str]:
        """Fillers go before, while `[noise]` has its brackets, and after, when `uh,` is `uh`."""
        text = " ".join(self._without_fillers(text)) if self.ignore else text
        if self.normalise:
            text = normalise(
                text if self.keep_case else lower(text, self.text_language), self.normalise
            )
        return self._without_fillers(text)

    def _without_fillers(self, text: str) -> list[str]:
        if not self.ignore:
            return text.split()
        if self.error_unit != "word":  # where no spaces part words, a filler may stand anywhere
            for filler in sorted(filter(has_unspaced, self.ignore), key=len, reverse=True):
                text = text.replace(filler, " ")
        return [word for word in text.split() if not self.is_filler(word)]

    def _cut(self, word: str) -> list[str]:
        cut, leniency = ERROR_UNITS[self.error_unit], self._leniency
        if leniency.is_optional(word):
            return [f"({unit})" for unit in cut(word[1:-1])]
        return [word] if leniency.is_fragment(word) else cut(word)


def _has_invisible(texts: Corpus) -> bool:
    words = "".join(texts.words)
    return visible(words) != words


def reference_digest(references: Transcripts, key: WordKey = fold) -> str:
    """Of the words in their order, whatever the file's format and ids."""
    texts, digest = references.texts, xxhash.xxh32()
    words = [xxhash.xxh32_intdigest(key(word).encode()) for word in texts.words]
    digest.update(np.array(words, "<u4")[texts.ids].data)
    digest.update(texts.offsets.astype("<i8").data)
    for tokens in references.alternations.values():
        digest.update(key(" ".join(map(str, tokens))).encode())
    return digest.hexdigest()
