"""Runs a network over many recordings. One that cannot be read is set aside, and the rest go on."""

import ctypes
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, import_extra
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.formats.audio import Recording, open_sound
from asrlm.formats.emissions import file_of
from asrlm.recognisers.base import Piece, Recogniser
from asrlm.recognisers.windows import Window, is_silent, quietest_moment, resample

Failures = dict[str, AsrlmError]  # by utterance. Where there is None, a failure ends the run.
PADDED = 1.05  # a batch's length over its sound's: more padding costs what the batch gains


class Excerpt(NamedTuple):
    utterance: str
    window: Window
    samples: Floats | None  # at the network's rate; None for silence
    is_last: bool = False


class Hearing:
    """Recordings to hear. The error of a lone one is raised here, before a network is loaded."""

    def __init__(self, recordings: Mapping[str, Recording], failures: Failures | None) -> None:
        self.recordings, self._failures = recordings, failures
        self._seconds = dict.fromkeys(recordings, 0.0)
        for library in ("av", "soundfile"):
            import_extra(library, extra="audio")
        for utterance, recording in recordings.items():
            with suppress(AsrlmError), open_sound(recording) as sound:
                self._seconds[utterance] = sound.seconds
        if not any(self._seconds.values()) and len(recordings) == 1:
            with open_sound(*recordings.values()):
                pass

    def into(self, folder: Path, recogniser: Recogniser) -> dict[str, Path]:
        """A file for each utterance, written as soon as it is done. One that is there is kept."""
        files = {u: file_of(folder, u, recogniser.suffix) for u in self.recordings}
        # Recordings of like length share a batch with little padding.
        left = sorted((u for u in files if not files[u].exists()), key=self._seconds.__getitem__)
        pieces: dict[str, list[Piece]] = {}
        with progress("Seconds of sound", round(sum(self._seconds[u] for u in left))) as advance:
            for batch in _batches(self._excerpts(left, recogniser), recogniser):
                for excerpt, piece in zip(batch, pieces_of(batch, recogniser), strict=True):
                    pieces.setdefault(utterance := excerpt.utterance, []).append(piece)
                    if excerpt.is_last:
                        recogniser.write(files[utterance], pieces.pop(utterance))
                    advance(piece.stop - piece.start)
                release_freed_memory()
        if self._failures and len(self._failures) == len(self.recordings):
            raise next(iter(self._failures.values()))
        return {u: file for u, file in files.items() if u not in (self._failures or ())}

    def _excerpts(self, utterances: Sequence[str], recogniser: Recogniser) -> Iterator[Excerpt]:
        for utterance in utterances:
            held: list[Excerpt] = []  # until it is known whether more of the file can be read
            try:
                with open_sound(self.recordings[utterance]) as sound:
                    for window in recogniser.windows(sound):
                        yield from held
                        held = [excerpt_of(utterance, window, sound.rate, recogniser)]
            except AsrlmError as error:
                if error.path is None:  # no fault of this file's
                    raise
                set_aside(utterance, error, self._failures)
            else:
                yield held[0]._replace(is_last=True)


def excerpt_of(utterance: str, window: Window, rate: int, recogniser: Recogniser) -> Excerpt:
    samples = resample(window.samples, rate, recogniser.rate)
    is_heard = len(samples) >= recogniser.shortest and not is_silent(window.samples, rate)
    return Excerpt(utterance, window, samples if is_heard else None)


def pieces_of(batch: Sequence[Excerpt], recogniser: Recogniser) -> list[Piece]:
    sounds = [excerpt.samples for excerpt in batch if excerpt.samples is not None]
    outputs = iter(recogniser.hear(sounds) if sounds else ())
    return [recogniser.piece(e.window, None if e.samples is None else next(outputs)) for e in batch]


def halves_of(recording: Recording, piece: Piece, recogniser: Recogniser) -> list[Piece]:
    """The piece heard again, cut at a pause in its middle third."""
    part = Recording(recording.path, recording.offset + piece.start, piece.stop - piece.start)
    with open_sound(part) as sound:
        samples, rate = sound.read(math.ceil(part.duration * sound.rate)), sound.rate
    cut = quietest_moment(samples[: 2 * (third := len(samples) // 3)], rate, third)
    halves = ((samples[:cut], piece.start), (samples[cut:], piece.start + cut / rate))
    windows = (Window(half, 0, len(half) / rate, offset) for half, offset in halves)
    pieces = pieces_of([excerpt_of("", window, rate, recogniser) for window in windows], recogniser)
    return [half for half in pieces if half.output is not None]


def _batches(excerpts: Iterator[Excerpt], recogniser: Recogniser) -> Iterator[list[Excerpt]]:
    batch: list[Excerpt] = []
    for excerpt in excerpts:
        seconds = [each.window.stop for each in (*batch, excerpt)]
        padded = len(seconds) * max(seconds)
        if batch and padded > min(recogniser.batch_seconds, PADDED * sum(seconds) + 1):
            yield batch
            batch = []
        batch.append(excerpt)
    yield batch


def set_aside(utterance: str, error: AsrlmError, failures: Failures | None) -> None:
    if failures is None:
        raise error
    failures[utterance] = error
    note(f"skipping {error}")


def release_freed_memory() -> None:
    """Recordings of many lengths leave holes in glibc's heap, gigabytes of them within minutes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
