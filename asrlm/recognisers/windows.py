"""Cuts a recording into windows that a network can take, holding one in memory at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import import_extra
from asrlm.formats.audio import Sound

WHOLE_SECONDS = 36  # a recording up to this long is one window
STEP_SECONDS = 16
CONTEXT_SECONDS = 2  # on each side: heard, but transcribed by the neighbouring window
MOMENT_SECONDS = 0.2  # over which loudness is measured
MOMENTS_NEEDED = 4
DITHER = 2**-12  # of full scale, from peak to peak: a few steps of 16 bits
FAINT = 1e-3  # in power: 30 dB below full scale
STEADY = 2.0  # the loudest moment has at most this many times the power of the quietest


class Window(NamedTuple):
    samples: Floats
    start: float  # the part that this window answers for, in seconds from its first sample
    stop: float
    offset: float  # of its first sample in the recording


def overlapping_windows(sound: Sound) -> Iterator[Window]:
    """Windows start on multiples of 2 seconds, so that their frames lie on one grid."""
    samples, start, offset = sound.read(WHOLE_SECONDS * sound.rate + 1), 0, 0
    while (
        len(samples) > (STEP_SECONDS + 2 * CONTEXT_SECONDS if start else WHOLE_SECONDS) * sound.rate
    ):
        stop = start + STEP_SECONDS
        yield Window(samples[: (stop + CONTEXT_SECONDS) * sound.rate], start, stop, offset)
        samples, start = samples[(stop - CONTEXT_SECONDS) * sound.rate :], CONTEXT_SECONDS
        samples = np.concatenate([samples, sound.read(WHOLE_SECONDS * sound.rate - len(samples))])
        offset += stop - CONTEXT_SECONDS
    yield Window(samples, start, len(samples) / sound.rate, offset)


def windows_between_pauses(sound: Sound, seconds: int) -> Iterator[Window]:
    """Windows of at most this length, each cut at the quietest moment of its last third."""
    size, done = seconds * sound.rate, 0
    samples = sound.read(size + 1)
    while len(samples) > size:
        cut = quietest_moment(samples[:size], sound.rate, size // 3)
        yield Window(samples[:cut], 0, cut / sound.rate, done / sound.rate)
        samples, done = np.concatenate([samples[cut:], sound.read(cut)]), done + cut
    yield Window(samples, 0, len(samples) / sound.rate, done / sound.rate)


def quietest_moment(samples: Floats, rate: int, last: int) -> int:
    """Its middle, among the last so many samples."""
    pause = round(MOMENT_SECONDS * rate)
    first = len(samples) - last // pause * pause
    return first + int(samples[first:].reshape(-1, pause).var(axis=1).argmin()) * pause + pause // 2


def is_silent(samples: Floats, rate: int) -> bool:
    """Nothing, or a faint and steady noise: speech rises and falls. Networks scale their input to
    one loudness, and would hear words in it."""
    if len(samples) < MOMENTS_NEEDED * (size := round(MOMENT_SECONDS * rate)):
        return not len(samples) or bool(np.ptp(samples) <= DITHER)
    powers = samples[: len(samples) // size * size].reshape(-1, size).var(axis=1)
    return bool(np.ptp(samples) <= DITHER or powers.max() <= min(FAINT, STEADY * powers.min()))


def resample(samples: Floats, rate: int, new_rate: int) -> Floats:
    if rate == new_rate:
        return samples
    torch, torchaudio = (import_extra(name, extra="audio") for name in ("torch", "torchaudio"))
    # The filter bank grows with the reduced ratio of the rates. Rounding an odd rate keeps it
    # small, and changes the speed by less than anyone hears.
    rate = rate if math.gcd(rate, new_rate) >= 25 else 25 * round(rate / 25)
    resampled: Floats = torchaudio.functional.resample(
        torch.tensor(samples), rate, new_rate
    ).numpy()
    return resampled
