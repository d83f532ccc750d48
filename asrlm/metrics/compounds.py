"""Alignment in which `white paper` equals `whitepaper`, as kaldialign's `merge_compounds` has it.

The recurrence of `edits.py` gains two free moves: a word of either side matches a run of the
other side's words that spells it.
"""

from dataclasses import replace

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Integers, offsets_of
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.alignment import METHODS, Costs, WordKey, comparable
from asrlm.metrics.edits import DELETION, INSERTION, MATCH, cheapest_edit
from asrlm.metrics.wer import AlignedTranscripts, alignments_of

JOINED, SPLIT = 4, 5  # the hypothesis has one word for several, or several for one

# A sentence's word ids, its letters with no spaces, and where each word ends among those.
Spelt = tuple[Integers, Integers, Integers]


def with_compounds(aligned: AlignedTranscripts, method: str, key: WordKey) -> AlignedTranscripts:
    """A matched compound takes the reference's words, so that each of those has a partner."""
    if not (wrong := np.flatnonzero(aligned.alignments.errors).tolist()):
        return aligned
    said, heard = aligned.references, aligned.hypotheses
    cells = said.lengths * heard.lengths
    if cells.max(initial=0) > limits.NETWORK_CELLS:
        raise AsrlmError(
            f"{quote(aligned.utterances[int(cells.argmax())])} is too long for --merge-compounds: "
            f"the limit is {limits.NETWORK_CELLS:,} for the product of its two lengths",
            remedy="Cut the transcripts into shorter utterances.",
        )
    reference, hypothesis = comparable(said, heard, key)
    spellings = [word.encode() for word in reference.words]
    letters = np.frombuffer(b"".join(spellings), np.uint8)
    spelling = Corpus((), letters, offsets_of(list(map(len, spellings))))

    def spelt(side: Corpus, row: int) -> Spelt:
        ids = side.ids[side.offsets[row] : side.offsets[row + 1]]
        words = spelling.take(ids)
        return ids, words.ids, words.offsets

    old_steps = Corpus((), aligned.alignments.operations, aligned.alignments.offsets)
    steps, words = (np.split(rows.ids, rows.offsets[1:-1]) for rows in (old_steps, heard))
    with progress("Merging compounds", len(wrong)) as advance:
        for row in wrong:
            steps[row], places = _align(
                spelt(reference, row), spelt(hypothesis, row), METHODS[method]
            )
            own = said.ids[said.offsets[row] : said.offsets[row + 1]] + len(heard.words)
            words[row] = np.concatenate((words[row], own))[places]
            advance(1)
    alignments = alignments_of(np.concatenate(steps), offsets_of(list(map(len, steps))))
    texts = Corpus(
        [*heard.words, *said.words], np.concatenate(words), offsets_of(list(map(len, words)))
    )
    return replace(aligned, hypotheses=texts, alignments=alignments)


@step_kernel
def _run(whole: Spelt, word: int, parts: Spelt, last: int) -> int:
    """How many of the words up to `last` spell `word`, or 0 if no run of several does."""
    (_, letters, ends), (_, part_letters, part_ends) = whole, parts
    length, end = ends[word] - ends[word - 1], part_ends[last]
    if length <= end - part_ends[last - 1] or length > end:
        return 0
    for back in range(1, length + 1):
        if letters[ends[word] - back] != part_letters[end - back]:
            return 0
    first = last - 1
    while end - part_ends[first] < length:
        first -= 1
    return last - first if end - part_ends[first] == length else 0


@kernel
def _best_moves(said: Spelt, heard: Spelt, costs: Costs) -> Bytes:
    """Costs are kept for as many rows as one word of the hypothesis can span."""
    rows, columns = len(said[0]), len(heard[0])
    kept = 2 + (min(rows, np.diff(heard[2]).max()) if columns else 0)
    table = np.empty((kept, columns + 1), np.int64)
    table[0] = costs.gap * np.arange(columns + 1)
    moves = np.full((rows + 1, columns + 1), DELETION, np.uint8)
    moves[0] = INSERTION
    last_letters = heard[1][heard[2][1:] - 1]
    for i in range(1, rows + 1):
        above, row = table[(i - 1) % kept], table[i % kept]
        row[0], word, last_letter = i * costs.gap, said[0][i - 1], said[1][said[2][i] - 1]
        for j in range(1, columns + 1):
            same = word == heard[0][j - 1]
            paired = above[j - 1] + (0 if same else costs.substitution)
            cost, move = cheapest_edit(paired, row[j - 1] + costs.gap, above[j] + costs.gap, same)
            if last_letter == last_letters[j - 1]:
                joined, split = _run(heard, j, said, i), _run(said, i, heard, j)
                if joined and table[(i - joined) % kept, j - 1] < cost:
                    cost, move = table[(i - joined) % kept, j - 1], JOINED
                if split and above[j - split] < cost:
                    cost, move = above[j - split], SPLIT
            row[j], moves[i, j] = cost, move
    return moves


@kernel
def _align(said: Spelt, heard: Spelt, costs: Costs) -> tuple[Bytes, Integers]:
    """The operations, and the new hypothesis as places in the old one followed by the reference."""
    moves = _best_moves(said, heard, costs)
    i, j = len(said[0]), len(heard[0])
    operations, places, step = np.empty(i + j, np.uint8), np.empty(i + j, np.int64), i + j
    while i or j:
        move = moves[i, j]
        if move in (JOINED, SPLIT):
            words = _run(heard, j, said, i) if move == JOINED else 1
            j -= _run(said, i, heard, j) if move == SPLIT else 1
            for _ in range(words):
                i, step = i - 1, step - 1
                operations[step], places[step] = MATCH, len(heard[0]) + i
        else:
            i, j, step = i - (move != INSERTION), j - (move != DELETION), step - 1
            operations[step], places[step] = move, j
    return operations[step:], places[step:][operations[step:] != DELETION]
