"""From a graph as a file gives it to a `Lattice`: checked, sorted, and with one end node."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.lattice import Lattice, group_links, on_complete_paths
from asrlm.core.sentences.corpus import WordIds
from asrlm.core.weights import Weights

END = -1  # the node that links from final states lead to; no file has a negative one
NO_WORDS = {
    *("<eps>", "<epsilon>", "#0", "<s>", "</s>"),
    *("!null", "!sent_start", "!sent_end", "!enter", "!exit"),
}


class BadLatticeError(AsrlmError):
    """The file can be read, but this graph is no lattice. Such utterances can be skipped."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Draft:
    """What a reader yields. Nodes have the file's own numbers, and links come in any order."""

    utterance: str
    path: StrPath | None
    nodes: Integers  # those that the file defines, in ascending order
    start: int | None  # None: the node that no link enters
    end: int | None  # None: the node that no link leaves
    sources: Integers
    targets: Integers
    labels: Integers
    spellings: Sequence[str]
    columns: Mapping[str, Floats]
    lines: Integers | None = None  # of each link
    times: Floats | None = None  # of each node
    durations: Floats | None = None  # of each link, where the file has no times
    own_weights: Weights = field(default_factory=Weights)
    has_graph_costs: bool = False

    def refusal(self, cause: str, link: int | None = None) -> BadLatticeError:
        return BadLatticeError(
            f"the lattice {quote(self.utterance)} {cause}",
            path=self.path,
            line=None if link is None or self.lines is None else int(self.lines[link]),
            remedy="Decode it again, or leave out such lattices with --skip-bad.",
        )


def build_lattice(draft: Draft) -> Lattice:
    """Links that lie on no complete path are dropped."""
    sources, targets = _places(draft, draft.sources), _places(draft, draft.targets)
    order = _sort_links(sources, targets, *group_links(sources, len(draft.nodes)))
    if len(order) < len(sources):
        link = _link_on_cycle(sources, targets, order)
        raise draft.refusal(f"has a cycle through node {draft.sources[link]}", link)
    start = _terminal(draft, draft.start, sources, targets, "enter")
    end = _terminal(draft, draft.end, targets, sources, "leave")
    if start == end:
        return build_lattice(_empty_sentence(draft))
    order = order[on_complete_paths(sources[order], targets[order], len(draft.nodes), start, end)]
    if not len(order):
        raise draft.refusal("has no complete path")

    # Links are in order of their sources, so that is the order of the nodes too.
    leaving = sources[order]
    nodes = np.append(leaving[np.diff(leaving, prepend=-1) != 0], end)
    numbers = np.empty(len(draft.nodes), np.int32)
    numbers[nodes] = np.arange(len(nodes))
    word_ids = WordIds([""])
    lattice = Lattice(
        utterance="_".join(draft.utterance.split()),
        labels=word_ids.of(list(map(_word, draft.spellings)))[draft.labels[order]],
        words=list(word_ids),
        nodes=len(nodes),
        sources=numbers[leaving],
        targets=numbers[targets[order]],
        columns={name: scores[order] for name, scores in draft.columns.items()},
        times=None if draft.times is None else draft.times[nodes],
        own_weights=draft.own_weights,
        has_graph_costs=draft.has_graph_costs,
        path=draft.path,
    )
    if draft.durations is None or not draft.durations.any():
        return lattice
    times = _add_up(lattice.sources, lattice.targets, lattice.nodes, draft.durations[order])
    return replace(lattice, times=times)


def is_word(spelling: str) -> bool:
    return bool(spelling) and spelling.lower() not in NO_WORDS


def _word(spelling: str) -> str:
    return "_".join(spelling.split()) if is_word(spelling) else ""


def _places(draft: Draft, ends: Integers) -> Integers:
    """Where in `draft.nodes` one end of each link is."""
    places = np.searchsorted(draft.nodes, ends).astype(np.int32)
    undefined = np.flatnonzero(np.append(draft.nodes, END - 1)[places] != ends)
    if len(undefined):
        link = int(undefined[0])
        raise draft.refusal(f"has a dangling link: node {ends[link]} is not defined", link)
    return places


def _terminal(draft: Draft, given: int | None, near: Integers, far: Integers, verb: str) -> int:
    """The place of the start or end node."""
    if given is None:
        candidates = np.setdiff1d(near, far) if len(near) else np.arange(len(draft.nodes))
    else:
        candidates = np.flatnonzero(draft.nodes == given)
    if len(candidates) == 1:
        return int(candidates[0])
    if not (len(candidates) and len(near)):
        raise draft.refusal("has no complete path")
    first, second = draft.nodes[candidates[:2]]
    raise draft.refusal(f"has a dangling link: no link {verb}s either node {first} or {second}")


def _empty_sentence(draft: Draft) -> Draft:
    """A path needs a link, even if it has no word."""
    zero = np.array([0])
    return replace(
        draft,
        nodes=np.array([0, 1]),
        sources=zero,
        targets=zero + 1,
        labels=zero,
        start=0,
        end=1,
        spellings=[""],
        columns={name: np.zeros(1) for name in draft.columns},
        times=None if draft.times is None else np.zeros(2),
        durations=None,
    )


def _link_on_cycle(sources: Integers, targets: Integers, sorted_links: Integers) -> int:
    """Each link that could not be sorted follows another such, so going back must repeat."""
    unsorted = np.setdiff1d(np.arange(len(sources)), sorted_links)
    entering = dict(zip(targets[unsorted].tolist(), unsorted.tolist(), strict=True))
    link, seen = int(unsorted[0]), set()
    while link not in seen:
        seen.add(link)
        link = entering[sources[link]]
    return link


@kernel
def _sort_links(
    sources: Integers, targets: Integers, leaving: Integers, offsets: Integers
) -> Integers:
    """Kahn's algorithm: links leave a node once all have entered it, so never on a cycle.

    The lowest number goes first, so a sorted file keeps its order, and ties fall as in Kaldi.
    """
    waiting = np.zeros(len(offsets) - 1, np.int64)
    for target in targets:
        waiting[target] += 1
    ready = [node for node in range(len(waiting)) if waiting[node] == 0]
    order, done = np.empty(len(sources), np.int32), 0
    while ready:
        node = heapq.heappop(ready)
        for link in leaving[offsets[node] : offsets[node + 1]]:
            order[done] = link
            done += 1
            waiting[targets[link]] -= 1
            if waiting[targets[link]] == 0:
                heapq.heappush(ready, targets[link] + 0)  # adding 0 widens to 64 bits
    return order[:done]


@kernel
def _add_up(sources: Integers, targets: Integers, nodes: int, durations: Floats) -> Floats:
    times = np.zeros(nodes)
    for link in range(len(sources)):
        times[targets[link]] = max(times[targets[link]], times[sources[link]] + durations[link])
    return times
