"""The arithmetic behind one probability of an n-gram model."""

from collections.abc import Sequence

from asrlm.api.language_models import trainer_of, training_data
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.notes import note
from asrlm.core.options import with_keywords
from asrlm.core.options.ngrams import NgramOptions, UnitOptions
from asrlm.core.sentences.corpus import Corpus, as_sentences
from asrlm.core.sentences.vocabulary import END, START, START_ID, UNKNOWN, UNKNOWN_ID, canonical
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TextSource
from asrlm.models.ngram.pieces import PieceData, PieceModel
from asrlm.models.ngram.pruning import check_cutoffs
from asrlm.models.ngram.smoothing import parse_smoothing, smoothing_name
from asrlm.models.ngram.working import after_pruning, work_out
from asrlm.report.working import Working


@with_plugins
@with_keywords
def why(
    words: str | Sequence[str], train: TextSource, *, options: NgramOptions, units: UnitOptions
) -> Working:
    """How the model that `train_ngram` would make comes by the probability of the last word.

    The words start a sentence, and the last may be `</s>`. With `unit` or `tokenizer`, it is
    their last piece.
    """
    tokens = _tokens(next(as_sentences([words])), sentence_end=options.sentence_end)
    smoother, order, prune = parse_smoothing(options.smoothing), options.order, options.cutoffs
    data = training_data(train, options)
    pieces = PieceData.of(data, units) if units.cuts_words else None
    with trainer_of(pieces or data, options) as trainer:
        check_cutoffs(prune, order)
        if pieces:
            model = PieceModel(trainer.train(smoother, order), pieces.cutter)
            text = Corpus.of([" ".join(token for token in tokens if token != END)])
            tokens = model.cut(text).sentence(0) + [END] * (END in tokens)
        known = trainer.counts.vocabulary
        for token in tokens[-order:]:
            if known.id(token) == UNKNOWN_ID and token != UNKNOWN:
                note(f"{quote(token)} is not in the vocabulary, so it counts as {UNKNOWN}")
        ngram = [START_ID, *map(known.id, tokens)][-order:]
        fitted = trainer.fit(smoother, order)
        steps = work_out(trainer.counts, fitted, ngram)
        if any(prune):
            steps = after_pruning(steps, trainer.train(smoother, order, prune), ngram)
    return Working(
        word=known[ngram[-1]],
        probability=steps[0].probability,
        smoothing=smoothing_name(options.smoothing),
        predictable=fitted.view.predictable,
        steps=steps,
    )


def _tokens(words: str, *, sentence_end: bool) -> list[str]:
    tokens = list(map(canonical, words.split()))
    tokens = tokens[1:] if tokens[:1] == [START] else tokens
    if not tokens:
        raise AsrlmError("there is no word to explain", remedy="Give a word, after its history.")
    if START in tokens or END in tokens[:-1]:
        cause = f"{START} can only come first, and {END} last"
        raise AsrlmError(cause, remedy="Give the words of one sentence.")
    if tokens[-1] == END and not sentence_end:
        raise AsrlmError(f"{END} is not predicted", remedy="Leave out --no-sentence-end.")
    return tokens
