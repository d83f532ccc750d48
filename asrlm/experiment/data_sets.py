"""A condition's dev and test sets: hypotheses with their references."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.experiment.cache import CACHE_FOLDER
from asrlm.experiment.plan import Condition, RowPlan
from asrlm.formats.sources import open_transcripts
from asrlm.metrics.speakers import with_speakers
from asrlm.metrics.wer import AlignedTranscripts
from asrlm.report.rows import Controls
from asrlm.search.first_pass import check_first_pass
from asrlm.search.sources import Source
from asrlm.search.sources.kinds import Request
from asrlm.search.space import Rescorer, SearchSpace
from asrlm.search.terms import HOT_WORDS
from asrlm.search.tuning.folds import Folds, plan_folds


@dataclass(frozen=True)
class DataSet:
    """Hypotheses with their references, known to pair up."""

    space: SearchSpace
    references: Transcripts
    deciding: Deciding  # that of its condition
    folds: Folds = field(default_factory=Folds)  # of a test set that shares utterances with dev

    @staticmethod
    def open(source: Source) -> "DataSet":
        space, references = source.open()
        assert references is not None
        if not len(space.scoring.units(references.texts).ids):
            remedy = "Each line is an utterance id, then what was said."
            raise AsrlmError("the references have no words", path=references.path, remedy=remedy)
        check_first_pass(space, references)
        return DataSet(space, references, source.request.deciding)

    def deciding_for(self, row: RowPlan) -> Deciding:
        return self.deciding | row.deciding

    def align(self, transcripts: Transcripts) -> AlignedTranscripts:
        return self.space.scoring.aligned(self.references, transcripts, missing="deleted")

    def wer(self, transcripts: Transcripts) -> float:
        return self.align(transcripts).word_errors().wer or 0.0

    def controls(
        self, models: Iterable[Scorer], deciding: Deciding, weights: Weights
    ) -> Controls | None:
        """For a test set with hot words, unless it shares utterances with dev."""
        if self.space.hot_words is None or self.folds.folds:
            return None
        wrong = self.space.with_hot_words(self.space.hot_words.unspoken(self.references))
        rescorer = wrong.deciding_with(list(models), deciding)
        off = replace(weights, column_weights={**weights.column_weights, HOT_WORDS: 0.0})
        chosen = (rescorer.choose(each, mbr=deciding.mbr).transcripts for each in (off, weights))
        plain = self.space.with_hot_words(None).scoring
        without, with_wrong = (plain.errors(self.references, each).wer for each in chosen)
        return Controls(no_list_wer=without, wrong_lists_wer=with_wrong)

    def wer_under(self, rescorer: Rescorer, trials: Sequence[Weights]) -> tuple[float, ...]:
        said = replace(self.references, texts=self.space.scoring.units(self.references.texts))
        words = len(said.texts.ids)
        undecoded = words - len(said.select(self.space.first_pass().utterances).ids)
        return tuple(
            (e + undecoded) / words for e in rescorer.errors_under(self.references, trials)
        )


Sets = Mapping[str, tuple[DataSet, DataSet]]  # each condition's dev and test sets


def shared_request(out: Path | None) -> Request:
    """For all conditions. Each network loads once, and with a folder hears each set once."""
    return Request(cache=out and out / CACHE_FOLDER / "heard")


def open_data_sets(condition: Condition, shared: Request) -> tuple[DataSet, DataSet]:
    """Named speakers must cover the test set, and count for dev too if they cover that."""
    for source in (sources := condition.sources(shared)):
        source.check()
    dev, test = map(DataSet.open, sources)
    if condition.speakers is not None:
        speakers = open_transcripts(
            condition.speakers, format="text", encoding=condition.options.encoding
        )
        test = replace(test, references=with_speakers(test.references, speakers))
        if dev.references.keys() <= speakers.keys():
            dev = replace(dev, references=with_speakers(dev.references, speakers))
    folds = plan_folds(dev.space, dev.references, test.space, test.references)
    return dev, replace(test, folds=folds)
