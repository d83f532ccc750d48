"""Opens a condition's dev and test sets, cutting lattices or emissions down to lists if asked."""

from dataclasses import replace

from asrlm.core.errors import AsrlmError
from asrlm.core.nbest import NBestLists
from asrlm.core.weights import Weights
from asrlm.experiment.plan import Condition, Shortlist, Workshop
from asrlm.experiment.stage import DataSet, with_mixture_weights
from asrlm.rescoring.lists import ListSpace


def open_data_sets(condition: Condition, workshop: Workshop) -> tuple[DataSet, DataSet]:
    dev, test = map(DataSet.open, condition.sources())
    if condition.shortlist is None:
        return dev, test
    return _as_lists(dev, test, condition.shortlist, workshop)


def _as_lists(
    dev: DataSet, test: DataSet, shortlist: Shortlist, workshop: Workshop
) -> tuple[DataSet, DataSet]:
    """The lists that a recogniser would write, had it decoded with these models, tuned on dev."""
    from asrlm.acoustic.space import EmissionSpace
    from asrlm.rescoring.lattices.conversion import hypotheses_of
    from asrlm.rescoring.lattices.space import LatticeSpace

    models = [with_mixture_weights(workshop.model(plan), dev) for plan in shortlist.models]

    def space_of(data: DataSet) -> LatticeSpace | EmissionSpace:
        if isinstance(data.space, LatticeSpace | EmissionSpace):
            return data.space
        path = data.space.first_pass().path
        raise AsrlmError(
            "list_size is for lattices and emissions", path=path, remedy="Leave it out."
        )

    def cut(data: DataSet, weights: Weights | None) -> DataSet:
        if isinstance(space := space_of(data), EmissionSpace):
            found = space.shortlists(shortlist.size, models, weights or Weights())
            return replace(data, space=ListSpace(found))
        scored = space.with_models(models)
        lists = scored.rewritten(lambda lattice: hypotheses_of(lattice, shortlist.size), weights)
        hypotheses = (hypothesis for one in lists for hypothesis in one)
        return replace(data, space=ListSpace(NBestLists.of(hypotheses, scored.lattices.path)))

    weights = space_of(dev).with_models(models).tune(dev.references) if models else None
    return cut(dev, weights), cut(test, weights)
