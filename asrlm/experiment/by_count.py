"""Why models differ: their bits and errors, by how often the training text had each word's n-gram
(Chen and Goodman, 1998). A token is a word of the test references, or a sentence's end."""

import math
from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners
from asrlm.core.models.interfaces import LanguageModel, Scorer, TokenScorer
from asrlm.core.models.trie import ABSENT, match_ngrams
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.metrics.breakdown import errors_of_tokens
from asrlm.metrics.perplexity import score_tokens
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.wer import AlignedTranscripts
from asrlm.models.ngram.counts import NgramCounts
from asrlm.report.rows import SEEN, CountClass


def count_classes(counts: NgramCounts, order: int, texts: Corpus) -> list[int]:
    """Each token's place in `SEEN`. Near a sentence's start, its n-gram begins at `<s>`."""
    stream = add_markers(counts.vocabulary.encode(texts.words), texts.ids, texts.offsets)
    starts = texts.offsets + 2 * np.arange(len(texts) + 1)
    places = np.arange(len(stream)) - starts[owners(starts)]
    entries = match_ngrams(counts.trie, stream)[places.clip(max=order - 1), np.arange(len(stream))]
    times = np.where(entries == ABSENT, 0, counts.counts[entries])[places > 0]
    return list(map(int, times.clip(max=len(SEEN) - 1)))


def token_bits(model: Scorer, texts: Corpus) -> list[float] | None:
    """NaN for an OOV. None for a model that scores only whole sentences."""
    if not isinstance(model, TokenScorer | LanguageModel):
        return None
    scores, unknown, _ = score_tokens(model, texts, Contexts.text_so_far(texts))
    return list(map(float, np.where(unknown, np.nan, (0 - scores) / math.log(2)).round(5)))


def token_errors(aligned: AlignedTranscripts, texts: Corpus, scoring: ScoringSettings) -> Integers:
    """Those of each unit that was scored count for the word that it was made of."""
    units = aligned.references
    words = np.searchsorted(scoring.spans(texts, units).stops, np.arange(len(units.ids)), "right")
    sentences = owners(units.offsets)
    words = words.clip(texts.offsets[sentences], texts.offsets[sentences + 1])
    tokens = np.insert(words + sentences, units.offsets[1:], texts.token_offsets[1:] - 1)
    errors = np.bincount(tokens, errors_of_tokens(aligned), texts.token_offsets[-1])
    return errors.astype(np.int64)


def by_count(
    classes: Sequence[int], bits: Sequence[float] | None, gains: Integers
) -> tuple[CountClass, ...]:
    """`gains` has each token's errors in the first pass, less those after rescoring."""
    of_tokens = np.array(classes)
    costs = np.full(len(of_tokens), np.nan) if bits is None else np.array(bits)
    return tuple(
        CountClass(
            seen=seen,
            tokens=int(np.count_nonzero(of_tokens == place)),
            bits=_mean(costs[(of_tokens == place) & ~np.isnan(costs)]),
            mended=int(gains[of_tokens == place].clip(min=0).sum()),
            made=int(-gains[of_tokens == place].clip(max=0).sum()),
        )
        for place, seen in enumerate(SEEN)
    )


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
