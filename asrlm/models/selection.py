"""Choosing training text by cross-entropy difference (Moore and Lewis, 2010):

    cost(sentence) = H_domain(sentence) - H_general(sentence)

H is the cross-entropy per token under an n-gram model. The general model is trained on a random
sample as large as the domain text, and both know only the domain's repeated words.

A model flatters the sentences that it was trained on. So the general text falls at random into two
folds, each with a sample and a model, and a sentence is scored by the other fold's.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import AsrlmError
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import MARKERS, Vocabulary
from asrlm.formats.verbatim import Verbatim
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import Trainer, TrainingData
from asrlm.text.case import fold

ORDER, SMOOTHING, MIN_COUNT = 2, "witten-bell", 2
FOLDS = 2


class Sentences(NamedTuple):
    texts: Corpus
    lines: Sequence[str]
    costs: Floats

    def take(self, indices: Integers) -> "Sentences":
        lines = [self.lines[index] for index in indices.tolist()]
        return Sentences(self.texts.take(indices), lines, self.costs[indices])


class Cheapest:
    """Of all the sentences offered, the cheapest that it takes to reach so many words, in their
    own order. Ties go to the earlier. It holds at most twice those words, and one offer."""

    def __init__(self, words: int) -> None:
        self._words, self._ceiling = words, np.inf
        self._parts = [Sentences(Corpus.of([]), [], np.empty(0))]

    def offer(self, sentences: Sentences) -> None:
        hopeful = (sentences.costs < self._ceiling) & (sentences.texts.lengths > 0)
        self._parts.append(sentences.take(np.flatnonzero(hopeful)))
        held = sum(len(part.texts.ids) + len(part.texts.words) for part in self._parts)
        if held > 2 * self._words:
            self.best()

    def best(self) -> Sentences:
        texts, lines, costs = zip(*self._parts, strict=True)
        held = Sentences(Corpus.join(texts), list(chain(*lines)), np.concatenate(costs))
        order = np.argsort(held.costs, kind="stable")
        last = int(np.searchsorted(held.texts.lengths[order].cumsum(), self._words))
        if last < len(order):
            self._ceiling = held.costs[order[last]]
        self._parts = [held.take(np.sort(order[: last + 1]))]
        return self._parts[0]


class Selected(NamedTuple):
    chosen: Sentences
    random: Sentences  # as many words
    vocabulary: Vocabulary  # of the domain text, in lower case; other words are `<unk>` in both
    general_sentences: int
    general_words: int


def choose_sentences(
    general: Iterable[Verbatim], domain: Corpus, words: int, seed: int
) -> Selected:
    """Reads `general` twice. Letter case does not count."""
    domain = domain.respell(fold)
    counts = np.bincount(domain.ids, minlength=len(domain.words)).tolist()
    counted = list(zip(domain.words, counts, strict=True))
    vocabulary = Vocabulary(word for word, count in counted if count)
    repeated = [word for word, count in counted if count >= MIN_COUNT and word not in MARKERS]
    if not repeated:
        raise AsrlmError("no word occurs twice in the domain text", remedy="Give more of it.")

    def train(text: Corpus) -> NgramModel:
        return Trainer(TrainingData(train=text, vocabulary=repeated), ORDER).train(SMOOTHING, ORDER)

    random, samples = Cheapest(words), [Cheapest(len(domain.ids)) for _ in range(FOLDS)]
    general_sentences = general_words = 0
    for block, folds in _drawn(general, vocabulary, seed):
        random.offer(block)
        for index, sample in enumerate(samples):
            sample.offer(block._replace(costs=np.where(folds == index, block.costs, np.inf)))
        general_sentences += int(np.count_nonzero(block.texts.lengths))
        general_words += len(block.texts.ids)
    if not general_words:
        raise AsrlmError("the general text has no words", remedy="Give one sentence on each line.")

    texts = [sample.best().texts for sample in samples]
    # A text of a few lines may leave one fold empty.
    general_models = [train(texts[1] or texts[0]), train(texts[0] or texts[1])]
    domain_model, chosen = train(domain), Cheapest(words)
    for block, folds in _drawn(general, vocabulary, seed):
        in_general = np.choose(folds, [model.score(block.texts) for model in general_models])
        costs = (in_general - domain_model.score(block.texts)) / (block.texts.lengths + 1)
        chosen.offer(block._replace(costs=costs))
    return Selected(chosen.best(), random.best(), vocabulary, general_sentences, general_words)


def _drawn(
    general: Iterable[Verbatim], vocabulary: Vocabulary, seed: int
) -> Iterator[tuple[Sentences, Integers]]:
    """Each sentence with a random cost and fold, which are the same in every reading."""
    random = np.random.default_rng(seed)
    for texts, lines, _ in general:
        ids = vocabulary.encode(list(map(fold, texts.words)))[texts.ids]
        folds, costs = np.divmod(random.random(len(texts)) * FOLDS, 1)
        yield Sentences(Corpus(vocabulary, ids, texts.offsets), lines, costs), folds.astype(int)
