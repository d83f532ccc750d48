"""Cuts hypotheses down to short lists, for a condition with `list_size`."""

from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.weights import Weights
from asrlm.experiment.data_sets import DataSet
from asrlm.experiment.plan import Shortlist, Workshop
from asrlm.experiment.tuned import tune_for_test
from asrlm.search.lists.space import ListSpace


def shortlisted(
    dev: DataSet, test: DataSet, shortlist: Shortlist | None, workshop: Workshop
) -> tuple[DataSet, DataSet]:
    """The lists that a recogniser would write, had it decoded with these models, tuned on dev."""
    if shortlist is None:
        return dev, test

    def cut(data: DataSet, models: Sequence[Scorer], weights: Weights | None) -> NBestLists:
        return data.space.shortlists(shortlist.size, models, weights)

    if shortlist.models or not dev.space.knows_first_pass:
        whole, parts = tune_for_test(list(map(workshop.model, shortlist.models)), dev, test)
        of_dev = cut(dev, whole.models, whole.weights)
        by_fold = [cut(test, part.models, part.weights).only(part.utterances) for part in parts]
        of_test = NBestLists.join(by_fold).only(whole.utterances)
    else:
        of_dev, of_test = cut(dev, [], None), cut(test, [], None)
    return _as_lists(dev, of_dev), _as_lists(test, of_test)


def _as_lists(data: DataSet, lists: NBestLists) -> DataSet:
    return replace(data, space=ListSpace(lists, data.space.options))
