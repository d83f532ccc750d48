"""From much general text, the lines that are most like a little domain text."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from asrlm.core.compute.workspace import bounded_workspace
from asrlm.core.display import Result
from asrlm.core.errors import AsrlmError, StrPath, check_at_least
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.files import UTF8, check_output, write_lines
from asrlm.formats.listing import list_text
from asrlm.formats.sources import TextSource, as_training_source, files_or_sentences, open_text
from asrlm.formats.verbatim import VerbatimText
from asrlm.metrics.leakage import sentences_to_leave_out
from asrlm.metrics.perplexity import measure_perplexity
from asrlm.models.ngram.training import Trainer, TrainingData
from asrlm.models.selection import choose_sentences
from asrlm.text.case import fold

HELD_OUT_SHARE, HELD_OUT_SENTENCES = 10, 5_000  # one part in so many, and at most so many
ORDER, SMOOTHING = 3, "modified-kneser-ney"  # of the two models that are measured


@dataclass(frozen=True, kw_only=True)
class Selection(Result):
    sentences: int
    words: int
    general_sentences: int
    general_words: int
    perplexity: float  # of the held-out text without its OOVs, under a model of the chosen lines
    random_perplexity: float  # under one of a random sample of as many words
    held_out_sentences: int

    def __str__(self) -> str:
        return (
            f"{self.words:,} of {self.general_words:,} words, in {self.sentences:,} sentences\n"
            f"perplexity {self.perplexity:,.2f} on {self.held_out_sentences:,} held-out sentences; "
            f"a random sample gives {self.random_perplexity:,.2f}"
        )


def select(
    general: TextSource,
    *,
    like: TextSource,
    words: int,
    out: StrPath,
    held_out: TextSource | None = None,
    seed: int = 0,
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> Selection:
    """Write to `out` the lines of `general` that are most like the domain text `like`, as many as
    it takes to reach `words` words. `held_out` is by default the end of the domain text."""
    check_at_least(1, words, "the number of words")
    check_at_least(0, seed, "the seed")
    general, like = _listed(general), _listed(like)
    held_out = None if held_out is None else _listed(held_out)
    inputs = chain(*list_text(general, like, held_out).values())
    check_output(out, inputs=inputs, suffixes=[".txt"])

    domain = open_text(like, keyed=keyed, encoding=encoding)
    if held_out is None:
        domain, test = _split(domain)
    else:
        test = open_text(held_out, keyed=keyed, encoding=encoding)
    text = VerbatimText(general, keyed=keyed, encoding=encoding)
    choice = choose_sentences(text, domain, words, seed)
    if choice.general_words < words:
        note(f"the general text has only {choice.general_words:,} of the {words:,} words asked for")

    test, known = test.respell(fold), choice.vocabulary
    # The general text may hold the domain's too. What the rest of that has is a stock sentence.
    stock = set(domain.respell(fold))
    answers = Corpus.of([sentence for sentence in test if sentence not in stock])
    answers = answers.respell(lambda word: known[known.word_id(word)])

    def perplexity(train: Corpus) -> float:
        left_out = sentences_to_leave_out([answers], [train])
        data = TrainingData(train=train, vocabulary=known, left_out=left_out)
        model = Trainer(data, ORDER, workspace=bounded_workspace()).train(SMOOTHING, ORDER)
        return measure_perplexity(model, test).perplexity_without_oov

    of_chosen, of_random = perplexity(choice.chosen.texts), perplexity(choice.random.texts)
    write_lines(out, choice.chosen.lines)
    return Selection(
        sentences=len(choice.chosen.texts),
        words=len(choice.chosen.texts.ids),
        general_sentences=choice.general_sentences,
        general_words=choice.general_words,
        perplexity=of_chosen,
        random_perplexity=of_random,
        held_out_sentences=len(test),
    )


def _listed(source: TextSource) -> TextSource:
    """So that the files of an iterator, such as `Path.glob`, can be both guarded and read."""
    return source if isinstance(source, Mapping) else files_or_sentences(as_training_source(source))


def _split(domain: Corpus) -> tuple[Corpus, Corpus]:
    """The end is held out, since neighbouring sentences would share a topic with the rest."""
    if len(domain) < 2:
        remedy = "Give more domain text, or --held-out."
        raise AsrlmError("one sentence is too few to hold any out", remedy=remedy)
    size = min(max(len(domain) // HELD_OUT_SHARE, 1), HELD_OUT_SENTENCES)
    return domain[:-size], domain[-size:]
