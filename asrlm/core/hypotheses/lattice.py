"""Word lattices: all the hypotheses for one utterance, as the paths of an acyclic graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, offsets_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.models.automaton import EPSILON
from asrlm.core.sentences.corpus import WordIds
from asrlm.core.weights import Weights

PRONUNCIATION = "pronunciation"
GRAPH = "graph"  # what is left of Kaldi's graph score once the old LM is taken out


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lattice:
    """Link i leads from node `sources[i]` to a later one, `targets[i]`, with `words[labels[i]]`.

    Paths run from node 0 to the last node. The links that enter a node all come before those that
    leave it, so one sweep over the links is a forward pass, and the reverse a backward pass.
    """

    utterance: str
    words: Sequence[str]  # that of EPSILON is empty
    nodes: int
    sources: Integers
    targets: Integers
    labels: Integers
    columns: Mapping[str, Floats]  # a score for each link
    times: Floats | None = None  # for each node, in seconds
    own_weights: Weights = field(default_factory=Weights)  # the recogniser's
    has_graph_costs: bool = False  # Kaldi's: `old_lm` holds more than the LM, at an unknown weight
    path: StrPath | None = None

    @property
    def links(self) -> int:
        return len(self.labels)

    @property
    def has_word(self) -> Flags:
        flags: Flags = self.labels != EPSILON
        return flags

    def __repr__(self) -> str:
        return f"Lattice({self.utterance!r}, {self.nodes:,} nodes, {self.links:,} links)"

    def respelled(self, spelling: Callable[[str], str]) -> "Lattice":
        """Words that come out alike get one label, and the links of an empty one have no word."""
        word_ids = WordIds([""])
        labels = word_ids.of(["", *map(spelling, self.words[1:])])
        return replace(self, labels=labels[self.labels], words=list(word_ids))

    def with_columns(self, columns: Mapping[str, Floats]) -> "Lattice":
        return replace(self, columns={**self.columns, **columns})

    def rebuilt(
        self, nodes: Integers, links: Integers, sources: Integers, targets: Integers
    ) -> "Lattice":
        """A lattice made of copies of these nodes and links, joined as given."""
        return replace(
            self,
            nodes=len(nodes),
            sources=sources.astype(np.int32, copy=False),
            targets=targets.astype(np.int32, copy=False),
            labels=self.labels.take(links),
            columns={name: scores.take(links) for name, scores in self.columns.items()},
            times=None if self.times is None else self.times.take(nodes),
        )

    def only(self, kept: Flags) -> "Lattice":
        """The complete paths that these links make."""
        links = np.flatnonzero(kept)
        ends = self.sources[links], self.targets[links]
        links = links[on_complete_paths(*ends, self.nodes, 0, self.nodes - 1)]
        used = np.zeros(self.nodes, np.bool_)
        used[0] = used[-1] = used[self.targets[links]] = True
        numbers = np.cumsum(used) - 1
        return self.rebuilt(
            np.flatnonzero(used), links, numbers[self.sources[links]], numbers[self.targets[links]]
        )

    def entering(self) -> tuple[Integers, Integers]:
        """Node n is entered by `links[offsets[n]:offsets[n + 1]]`; gives `links` and `offsets`."""
        return group_links(self.targets, self.nodes)

    def refusal(self, cause: str, remedy: str) -> AsrlmError:
        cause = f"the lattice {quote(self.utterance)} {cause}"
        return AsrlmError(cause, path=self.path, remedy=remedy)


def group_links(ends: Integers, nodes: int) -> tuple[Integers, Integers]:
    """The links in order of the node at one end, and where each node's run starts."""
    offsets = offsets_of(np.bincount(ends, minlength=nodes))
    return _counting_sort(ends, offsets.copy()), offsets


@kernel
def _counting_sort(keys: Integers, places: Integers) -> Integers:
    order = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        order[places[keys[index]]] = index
        places[keys[index]] += 1
    return order


@kernel
def on_complete_paths(
    sources: Integers, targets: Integers, nodes: int, start: int, end: int
) -> Flags:
    """Which links, given in a lattice's order, lie on a path from the start to the end."""
    reached, leads_on = np.zeros(nodes, np.bool_), np.zeros(nodes, np.bool_)
    reached[start] = leads_on[end] = True
    for link in range(len(sources)):
        reached[targets[link]] |= reached[sources[link]]
    useful = np.empty(len(sources), np.bool_)
    for link in range(len(sources) - 1, -1, -1):
        leads_on[sources[link]] |= leads_on[targets[link]]
        useful[link] = reached[sources[link]] and leads_on[targets[link]]
    return useful
