"""Features for a search that runs in Python: a tree of the token sequences that it has tried."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.search.fusion.folding import is_mark
from asrlm.search.fusion.fuser import Fused
from asrlm.search.fusion.records import TEXT, Ask, Fusion, Places
from asrlm.search.fusion.walks import finish, spell

RECORD = np.dtype(TEXT, align=True)
LEAST = np.finfo(np.float32).min
FINISH = -1  # as a label
TRIED = 64  # for each place in the beam, the most moves that the features are asked about
LEEWAY, LEEWAY_SHARE = 3, 0.1  # in tokens other than punctuation: the larger of these holds
LONGER = 3  # times that, since rare words take more tokens than those they are mistaken for


class Prefix:
    __slots__ = ("before", "label", "language", "letters", "marks", "promised", "row", "spoken")

    def __init__(self, before: "Prefix | None", label: int, row: int, language: float) -> None:
        self.before, self.label, self.row = before, label, row
        self.language = language  # what the features add to its total, with their look-ahead
        self.promised = 0.0  # the part of that for hot words, which sets no floor for others
        self.letters = ""  # its text with no case and no punctuation
        self.spoken = 0  # how many of its tokens have letters
        self.marks = 0  # how many have come since the last of those

    @property
    def wording(self) -> tuple[str, int]:
        """Equal for prefixes that differ only in case, punctuation or how they are cut up."""
        return self.letters, self.marks

    def labels(self) -> list[int]:
        labels, prefix = [], self
        while prefix.before is not None:
            labels.append(prefix.label)
            prefix = prefix.before
        return labels[::-1]


class Move(NamedTuple):
    source: int  # which of the prefixes it extends
    label: int
    prefix: Prefix
    acoustic: float  # with the label's


class Prefixes:
    """For one utterance. A piece of a long one starts where the best text of the last left off."""

    def __init__(self, fused: Fused, spellings: Sequence[bytes], beam: int, margin: float) -> None:
        self._fused, self._spellings, self.beam, self._margin = fused, spellings, beam, margin
        self._texts, self._places = np.zeros(1, RECORD), fused.fusion.start()
        self._count, self.root = 1, Prefix(None, FINISH, 0, 0.0)
        self.utterance = fused.utterance
        self._children: dict[tuple[int, int], Prefix] = {}
        self.has_overflowed = False  # until then the beam holds every hypothesis, and is exact
        gains = fused.fusion.gains[:-1]  # hot words may lift a label from far down
        self._gains = gains.astype(np.float32) if gains.any() else None

    @property
    def margin(self) -> float:
        """How far below the best a hypothesis may fall."""
        return self._margin if self.has_overflowed else np.inf

    def is_about_as_long(self, prefix: Prefix, lead: Prefix, *, may_grow: bool = False) -> bool:
        """Every word costs a model's probability, and a decoder that has once fallen silent stays
        so at no cost. So fusion would drop whole clauses, and a bonus could keep a text repeating.
        Against both, the text that the network itself prefers settles the length."""
        excess, leeway = prefix.spoken - lead.spoken, max(LEEWAY, LEEWAY_SHARE * lead.spoken)
        is_short = excess < -leeway and not may_grow
        return not (self.has_overflowed and (is_short or excess > LONGER * leeway))

    def moves(
        self,
        sources: Sequence[Prefix],
        acoustics: Sequence[float],
        log_probabilities: Floats,
        *,
        blank: int | None = None,
        end: int | None = None,
    ) -> tuple[list[Move], Move | None]:
        """The best moves, best first, and the one that the network itself likes best.

        Row i has ln P of each label after source i. `blank` adds nothing, and `end` ends the text.
        """
        self.has_overflowed |= log_probabilities.size > self.beam
        before = np.array(acoustics)
        totals = before + [source.language for source in sources]
        peaks = log_probabilities.max(axis=1)
        best = (totals + peaks - [source.promised for source in sources]).max()
        floors = np.clip(best - self.margin - totals, LEAST, np.maximum(peaks, LEAST))
        at_most = log_probabilities if self._gains is None else log_probabilities + self._gains
        tried = np.flatnonzero(at_most >= floors.astype(np.float32)[:, None])
        rows, labels = np.divmod(tried, log_probabilities.shape[1])
        scores = log_probabilities[rows, labels]
        if len(rows) > (most := TRIED * self.beam + len(sources)):
            merits = np.where(scores == peaks[rows], np.inf, totals[rows] + at_most[rows, labels])
            kept = np.sort(np.argpartition(-merits, most)[:most])
            rows, labels, scores = rows[kept], labels[kept], scores[kept]
        parents = np.array([source.row for source in sources])[rows]
        first, language = self._extend(parents, np.where(labels == end, FINISH, labels))
        acoustic = before[rows] + scores
        if not len(possible := np.flatnonzero(language > -np.inf)):
            return [], None

        def move(index: int) -> Move:
            source, label = sources[rows[index]], int(labels[index])
            if label != blank:
                source = self._child(source, label, first + index, float(language[index]))
            return Move(int(rows[index]), label, source, float(acoustic[index]))

        ranked = possible[np.argsort(-(acoustic + language)[possible], kind="stable")]
        lead = int(possible[acoustic[possible].argmax()])
        return list(map(move, ranked[: 3 * self.beam].tolist())), move(lead)

    def finished(self, prefixes: Sequence[Prefix]) -> list[float]:
        """What the features add to each as a whole text."""
        rows = np.array([prefix.row for prefix in prefixes], np.int64)
        language: list[float] = self._extend(rows, np.full(len(rows), FINISH))[1].tolist()
        return language

    def restart(self, prefix: Prefix, space: int) -> None:
        """Go on from this prefix and a space, and forget all others."""
        row, language = self._extend(np.array([prefix.row]), np.array([space]))
        walks = len(self._fused.fusion.walks)
        self._texts[0], self._places[:walks] = self._texts[row], self._places[row * walks :][:walks]
        self._texts["places"][0] = 0
        self._count, self.root, self._children = 1, Prefix(None, FINISH, 0, language[0]), {}

    def _child(self, parent: Prefix, label: int, row: int, language: float) -> Prefix:
        if (child := self._children.get((parent.row, label))) is None:
            child = self._children[parent.row, label] = Prefix(parent, label, row, language)
            child.promised = float(self._texts["promised"][row])
            is_spoken = bool((letters := letters_of(self._spellings[label])).strip())
            child.letters, child.spoken = parent.letters + letters, parent.spoken + is_spoken
            child.marks = 0 if is_spoken else parent.marks + 1
        return child

    def _extend(self, parents: Integers, labels: Integers) -> tuple[int, Floats]:
        """The row of the first new prefix, and the `language` of each."""
        fusion, server, first = self._fused.fusion, self._fused.server, self._count
        self._count += len(parents)
        if self._count > len(self._texts):
            self._texts = _grown(self._texts, 2 * self._count)
            self._places = _grown(self._places, 2 * self._count * len(fusion.walks))
        language = _spell_all(self._texts, self._places, first, parents, labels, fusion, server.ask)
        server.check()
        return first, language


@cache
def letters_of(spelling: bytes) -> str:
    text = spelling.decode(errors="surrogateescape").lower()
    return "".join(character for character in text if not is_mark(character))


def _grown(records: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.empty(size, records.dtype)
    grown.view(np.uint8)[: records.nbytes] = records.view(np.uint8)  # far quicker than by field
    return grown


@kernel
def _spell_all(
    texts: NDArray[Any],
    places: Places,
    first: int,
    parents: Integers,
    labels: Integers,
    fusion: Fusion,
    ask: Ask,
) -> Floats:
    """Row `first + i` becomes row `parents[i]` with `labels[i]` added."""
    walks, language = len(fusion.walks), np.empty(len(parents))
    for index, parent in enumerate(parents):
        row = first + index
        texts[row] = texts[parent]
        text = texts[row]
        text["places"] = row * walks
        for walk in range(walks):
            places[row * walks + walk] = places[parent * walks + walk]
        if labels[index] == FINISH:
            finish(text, places, fusion, ask)
        else:
            spell(text, places, labels[index], fusion, ask)
        language[index] = text["language"] + text["ahead"]
    return language
