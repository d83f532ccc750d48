"""Cross-validation, for a test set that shares utterances with the set that tunes its weights."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.speakers import NEARLY_ALL, speaker_groups
from asrlm.search.space import Rescorer, SearchSpace
from asrlm.text.case import fold

MOST_FOLDS = 5
ON_DEV, ON_ITSELF = "tuned on dev", "tuned on itself"
BY_SPEAKER, BY_UTTERANCE = "cross-validated by speaker", "cross-validated by utterance"

Content = tuple[
    str, str, float
]  # the reference, the first pass, and its score unless that is a rank


class Fold(NamedTuple):
    tuned_on: Sequence[str]  # dev utterances
    scored: Sequence[str]  # test utterances


@dataclass(frozen=True)
class Folds:
    """Either there are none, or each test utterance is in one."""

    method: str = ON_DEV
    folds: Sequence[Fold] = ()


def same_ids(dev: Transcripts, test: Transcripts) -> list[str]:
    """The utterances that both sets of references have. Sets that are each numbered from 1 share
    ids too, but then the words seldom agree."""
    common = [utterance for utterance in test if utterance in dev]
    same = [utterance for utterance in common if fold(dev[utterance]) == fold(test[utterance])]
    return same if len(same) >= NEARLY_ALL * len(common) else []


def plan_folds(
    dev: SearchSpace, dev_references: Transcripts, test: SearchSpace, test_references: Transcripts
) -> Folds:
    """Folds are dealt by content, so no order or name changes them."""
    in_dev, in_test = _contents(dev, dev_references), _contents(test, test_references)
    twins = {
        u: u for u in same_ids(dev_references, test_references) if u in in_dev and u in in_test
    }
    twins |= _renamed(in_dev, in_test, twins)
    if not twins:
        return Folds()
    if len(in_dev) == 1:
        return Folds(ON_ITSELF)
    of_dev, of_test = _speakers(dev_references), _speakers(test_references)
    if not of_test:
        of_test = {u: of_dev[twin] for u, twin in twins.items() if of_dev}

    def folds_by(dev_groups: Mapping[str, str], test_groups: Mapping[str, str]) -> list[Fold]:
        members: dict[Hashable, list[str]] = defaultdict(list)
        for utterance in in_test:
            members[test_groups.get(utterance) or (utterance,)].append(utterance)
        shared = [group for group in members.values() if any(u in twins for u in group)]
        shared.sort(key=lambda group: (-len(group), sorted(map(in_test.__getitem__, group))))
        parts = [{u for group in shared[k::MOST_FOLDS] for u in group} for k in range(MOST_FOLDS)]
        folds = []
        for part in filter(None, [*parts, in_test.keys() - set().union(*parts)]):
            seen = {twins[u] for u in part if u in twins}
            speakers = {dev_groups[u] for u in seen if u in dev_groups}
            unseen = [u for u in in_dev if u not in seen and dev_groups.get(u) not in speakers]
            folds.append(Fold(unseen, [u for u in in_test if u in part]))
        return folds

    if of_test and all(part.tuned_on for part in folds_by(of_dev, of_test)):
        return Folds(BY_SPEAKER, folds_by(of_dev, of_test))
    return Folds(BY_UTTERANCE, folds_by({}, {}))


def tune_fold(on_dev: Rescorer, references: Transcripts, part: Fold, whole: Weights) -> Weights:
    """They name every score column that the weights for the whole set do."""
    weights = on_dev.only(part.tuned_on).tune(references)
    by_name = on_dev.terms.weights_of(weights)
    unused = {name: by_name.get(name, 0.0) for name in whole.column_weights}
    return replace(weights, column_weights={**unused, **weights.column_weights})


def _speakers(references: Transcripts) -> dict[str, str]:
    return dict(zip(references, speaker_groups(references) or (), strict=False))


def _contents(space: SearchSpace, references: Transcripts) -> dict[str, Content]:
    first_pass = space.first_pass()
    scores = [score if score % 1 > 0 else 0.0 for score in space.first_pass_scores().tolist()]
    said, heard = references.select(first_pass.utterances), first_pass.texts
    contents = zip(map(fold, said), map(fold, heard), scores, strict=True)
    return dict(zip(first_pass, contents, strict=True))


def _renamed(
    dev: Mapping[str, Content], test: Mapping[str, Content], known: Mapping[str, str]
) -> dict[str, str]:
    """Test id -> dev id. Equal words with no scores may be a stock sentence, unless most are."""
    waiting: dict[Content, list[str]] = defaultdict(list)
    for utterance in sorted(dev.keys() - known.keys(), reverse=True):
        waiting[dev[utterance]].append(utterance)
    others = sorted(test.keys() - known.keys())
    twins = {u: waiting[test[u]].pop() for u in others if waiting[test[u]]}
    if len(twins) >= NEARLY_ALL * min(len(dev), len(test)):
        return twins
    return {utterance: twin for utterance, twin in twins.items() if test[utterance][-1]}
