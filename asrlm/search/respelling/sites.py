"""Each place where edits compete becomes a short list: the words around it as they stand, and then
with each edit. So any feature can score an edit, and the work grows only with the text's length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, owners
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.edits import DELETION, INSERTION
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.features.counts import Oovs
from asrlm.search.lists.scored import hypothesis_errors
from asrlm.search.respelling import terms
from asrlm.search.respelling.edits import Case, Edit, applied
from asrlm.search.terms import model_term
from asrlm.search.tuning.close_calls import from_rank_1

CONTEXT = 4  # words on each side, which is all that a 5-gram sees
WIDEST = 6  # words in which the edits of one site start
LARGEST_GAIN = 50.0  # so that a probability of zero leaves a number


class Site(NamedTuple):
    utterance: str
    start: int
    stop: int
    edits: list[Edit]


@dataclass(frozen=True)
class Sites:
    heard: Transcripts
    sites: Sequence[Site]
    lists: NBestLists  # one for each site

    @staticmethod
    def of(heard: Transcripts, edits: Mapping[str, Sequence[Edit]], case: Case) -> "Sites":
        sites, texts = [], []
        for utterance, text in heard.items():
            words = text.split()
            for rivals in _overlapping(edits[utterance]):
                start = max(0, rivals[0].start - CONTEXT)
                stop = min(len(words), max(edit.stop for edit in rivals) + CONTEXT)
                sites.append(Site(utterance, start, stop, rivals))
                moved = (e._replace(start=e.start - start, stop=e.stop - start) for e in rivals)
                texts.append(" ".join(window := words[start:stop]))
                texts += (applied(window, [edit], case) for edit in moved)
        offsets = offsets_of([1 + len(site.edits) for site in sites])
        lists = NBestLists([site.utterance for site in sites], offsets, Corpus.of(texts), {})
        return Sites(heard, sites, lists)

    def columns(self, oovs: Oovs | None) -> dict[str, Floats]:
        """The terms of respelling. `oovs` are those of the first model, if there is one, and the
        lists then have its column."""
        lists = self.lists
        unchanged = Edit(0, 0, (), 0, 0, 0)
        edits = [edit for site in self.sites for edit in (unchanged, *site.edits)]
        counts = {
            terms.RESPELLINGS: [edit is not unchanged for edit in edits],
            terms.LETTERS: [edit.letters for edit in edits],
            terms.SPACES: [abs(edit.stop - edit.start - len(edit.words)) for edit in edits],
            terms.LETTER_EDITS: [edit.letter_edits for edit in edits],
            terms.SOUND_EDITS: [edit.sound_edits for edit in edits],
        }
        columns = {name: np.array(values, float) for name, values in counts.items()}
        if oovs:
            unknown = offsets_of(oovs.word_scores(lists.texts.words, "")[lists.texts.ids] > 0)
            shifts = lists.texts.offsets[lists.offsets[:-1]] - [site.start for site in self.sites]
            spans = (
                np.array([(e.start, e.stop) for e in edits]) + shifts[owners(lists.offsets), None]
            )
            columns[terms.REPLACED_OOVS] = np.diff(unknown[spans.clip(0)])[:, 0].astype(float)
            gains = from_rank_1(lists.columns[model_term(0)], lists.offsets)
            columns[terms.LM_GAIN] = np.nan_to_num(gains).clip(-LARGEST_GAIN, LARGEST_GAIN)
        return columns

    def errors(self, references: Transcripts, scoring: ScoringSettings) -> Integers:
        """Of each text, against the part of the reference that its site is aligned with."""
        said = references.select(self.heard.utterances)
        operations, offsets, _ = align_texts(said, self.heard.texts)
        parts, last = [], None
        for site in self.sites:
            if site.utterance != last:
                row, last = self.heard.rows[site.utterance], site.utterance
                steps, words = operations[offsets[row] : offsets[row + 1]], said.sentence(row)
                used = np.cumsum(steps != INSERTION)[steps != DELETION]
                cuts = [0, *used[:-1].tolist(), len(words)]
            parts.append(" ".join(words[cuts[site.start] : cuts[site.stop]]))
        names = list(map(str, range(len(parts))))
        windows = Transcripts(names, Corpus.of(parts))
        return hypothesis_errors(replace(self.lists, utterances=names), windows, scoring)


def _overlapping(edits: Sequence[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    end = 0
    for edit in edits:
        if edit.start >= end or edit.start >= groups[-1][0].start + WIDEST:
            groups.append([])
        groups[-1].append(edit)
        end = max(end, edit.stop)
    return groups
