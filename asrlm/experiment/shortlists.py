"""Cuts lattices or emissions down to n-best lists, for a condition with `list_size`."""

from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.weights import Weights
from asrlm.experiment.data_sets import DataSet
from asrlm.experiment.plan import Shortlist, Workshop
from asrlm.experiment.tuned import tune_for_test
from asrlm.search.first_pass import knows_first_pass
from asrlm.search.lists.space import ListSpace


def shortlisted(
    dev: DataSet, test: DataSet, shortlist: Shortlist | None, workshop: Workshop
) -> tuple[DataSet, DataSet]:
    """The lists that a recogniser would write, had it decoded with these models, tuned on dev."""
    if shortlist is None:
        return dev, test
    from asrlm.search.ctc.space import EmissionSpace
    from asrlm.search.lattices.conversion import hypotheses_of
    from asrlm.search.lattices.space import LatticeSpace

    def space_of(data: DataSet) -> LatticeSpace | EmissionSpace:
        if isinstance(data.space, LatticeSpace | EmissionSpace):
            return data.space
        path = data.space.first_pass().path
        raise AsrlmError(
            "list_size is for lattices and emissions", path=path, remedy="Leave it out."
        )

    def cut(data: DataSet, models: Sequence[Scorer], weights: Weights | None) -> NBestLists:
        if isinstance(space := space_of(data), EmissionSpace):
            return space.shortlists(shortlist.size, models, weights or Weights())
        scored = space.with_models(models)
        lists = scored.rewritten(lambda lattice: hypotheses_of(lattice, shortlist.size), weights)
        return NBestLists.of((each for one in lists for each in one), scored.lattices.path)

    for data in (dev, test):
        space_of(data)
    if shortlist.models or not knows_first_pass(dev.space):
        whole, parts = tune_for_test(list(map(workshop.model, shortlist.models)), dev, test)
        of_dev = cut(dev, whole.models, whole.weights)
        by_fold = [cut(test, part.models, part.weights).only(part.utterances) for part in parts]
        of_test = NBestLists.join(by_fold).only(whole.utterances)
    else:
        of_dev, of_test = cut(dev, [], None), cut(test, [], None)
    return replace(dev, space=ListSpace(of_dev)), replace(test, space=ListSpace(of_test))
