"""Opens any source of hypotheses as a search space."""

from asrlm.core.errors import StrPath
from asrlm.core.nbest import NBestLists
from asrlm.formats.nbest import read_nbest
from asrlm.formats.options import ReadOptions
from asrlm.rescoring.lists import ListSpace
from asrlm.rescoring.search_space import SearchSpace

HypothesisSource = StrPath | NBestLists | SearchSpace


def open_search_space(source: HypothesisSource, options: ReadOptions) -> SearchSpace:
    if isinstance(source, SearchSpace):
        return source
    return ListSpace(source if isinstance(source, NBestLists) else read_nbest(source, options))
