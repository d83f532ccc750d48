"""What the opener asks of each kind of source, and the kinds that are text: lists and lattices."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import LATTICES, LISTS, BeamSearch, Deciding, SourceOptions
from asrlm.core.sentences.transcripts import Transcripts, as_id
from asrlm.core.weights import Weights
from asrlm.formats import lattices, nbest
from asrlm.formats.nbest import jsonl
from asrlm.formats.nbest.batches import in_batches
from asrlm.search.lists.space import ListSpace
from asrlm.search.space import SearchSpace


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a source is opened for. It is known before a network runs, to size or to refuse."""

    deciding: Deciding = field(default_factory=Deciding)
    search: BeamSearch = field(default_factory=BeamSearch)
    decodes: bool = False  # the source is emissions or else sound, with or without a named network
    times: bool = False
    save_emissions: Path | None = None
    cache: Path | None = None  # where a network's output is kept for later runs
    failures: dict[str, AsrlmError] | None = None  # takes what cannot be read, and the rest goes on
    networks: dict[StrPath | None, Any] = field(default_factory=dict)  # so that each loads once


@dataclass
class Kind(ABC):
    name: ClassVar[str]
    given: Any
    paths: list[Path]  # none, if what is given is in memory
    options: SourceOptions
    request: Request

    @abstractmethod
    def files(self, path: Path) -> list[Path]:
        """Those that are read for one of the paths."""

    @abstractmethod
    def space(self) -> SearchSpace: ...

    def batches(self) -> Iterable[SearchSpace]:
        return [self.space()]

    def utterances(self) -> list[str] | None:
        """The ids, if references are to pair with them before the work starts."""
        return None

    def own_references(self) -> Transcripts | None:
        return None

    def check(self) -> None:
        """Refuses a request that this source cannot meet."""
        return

    def check_weights(self, weights: Weights, models: Sequence[Scorer]) -> None:
        """Where the space is slow to make, and so would refuse them late."""
        return


class Lists(Kind):
    name = LISTS

    def files(self, path: Path) -> list[Path]:
        return nbest.files_of(path, self.options)

    def space(self) -> SearchSpace:
        lists = nbest.read_nbest(self.paths[0], self.options) if self.paths else self._in_memory()
        return next(iter(self._spaces([lists])))

    def batches(self) -> Iterable[SearchSpace]:
        if not self.paths:
            return [self.space()]
        [path] = self.paths
        return self._spaces(in_batches(nbest.stream_nbest(path, self.options), path))

    def _spaces(self, batches: Iterable[NBestLists]) -> Iterable[SearchSpace]:
        if old_lm := self.options.old_lm:
            from asrlm.search.lattices.old_lm import OldLm

            batches = map(OldLm(old_lm, self.options.encoding).subtracted_from_lists, batches)
        return (ListSpace(lists, self.options) for lists in batches)

    def _in_memory(self) -> NBestLists:
        if isinstance(self.given, NBestLists):
            return self.given
        try:
            return NBestLists.of(
                Hypothesis(as_id(r["utterance"]), r["text"], jsonl.with_zeros(r["scores"]))
                for r in self.given
            )
        except (AttributeError, KeyError, TypeError):
            record = {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0}}
            remedy = f"Give a list of dicts like {record}."
            raise AsrlmError("these are not hypotheses", remedy=remedy) from None


class Lattices(Kind):
    name = LATTICES

    def files(self, path: Path) -> list[Path]:
        return lattices.find_lattice_files(path, self.options)

    def space(self) -> SearchSpace:
        from asrlm.search.lattices.collection import LatticeSet
        from asrlm.search.lattices.space import LatticeSpace

        first, *others = self.paths
        name = f"{first} and {len(others):,} more" if others else first
        files = [file for path in self.paths for file in self.files(path)]
        return LatticeSpace(LatticeSet.read(name, files, self.options), self.options)
