"""Compressed sound, through PyAV. A file is decoded to its end, whatever length it states.

FFmpeg plays what it can of a damaged file. Three things show that sound was lost: a packet that
cannot be decoded, an error in the log, and an end that comes before the stated one. Nor does it
find where files that were joined end to end meet.
"""

import re
import struct
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import import_extra
from asrlm.formats.audio.stream import Stream, damaged

# No playlists are among these, so a file cannot make FFmpeg open another file or an address.
FORMATS = "aac,amr,asf,au,flac,matroska,mov,mp3,nistsphere,ogg"
SEEKABLE = ("flac", "matroska,webm", "mov,mp4,m4a,3gp,3g2,mj2", "mp3", "ogg")
SKIPS_DAMAGE = ("flac", "matroska,webm", "ogg")  # and says so only in the log
LEAD_IN = 1.0  # seconds that are decoded before an offset, for the decoder to settle
PADDING = 0.2  # seconds of a stated length that may be the encoder's own

Log = list[tuple[int, str, str]]  # level, source and message
OGG_PAGE = struct.Struct("<4sxB20xB")  # RFC 3533: the mark, the flags, the number of segments
OGG_FIRST_PAGE = 2
ID3_TAG = re.compile(rb"ID3[\x02-\x04]\x00.([\x00-\x7f]{4})[A-Z0-9\x00]{3}", re.DOTALL)
ID3_HEADER = 10  # bytes


@contextmanager
def open_with_ffmpeg(path: Path, offset: float) -> Iterator[Stream | None]:
    """None if the file is in none of `FORMATS`."""
    av = import_extra("av", extra="audio")
    with _captured(av.logging) as log:
        try:
            with _open(av, path, 0, 0) as container:
                is_ogg, tracks = container.format.name == "ogg", container.streams.audio
                rate = tracks[0].rate if tracks and tracks[0].codec_context else 0
                seconds = (container.duration or 0) / av.time_base
        except av.FFmpegError:
            rate = None
        if rate is None:
            yield None
            return
        if not rate:
            raise damaged(path, "it has no sound track")
        reader = _Reader(av, path, log, rate, offset)
        with closing(reader.blocks(_ogg_links(path) if is_ogg else [(0, 0)])) as blocks:
            yield Stream(rate, seconds, blocks)


class _Reader:
    def __init__(self, av: Any, path: Path, log: Log, rate: int, offset: float) -> None:
        self._av, self._path, self._log, self._rate = av, path, log, rate
        self._ahead = round(min(offset * rate, 2**53))  # samples that are yet to be passed over

    def blocks(self, ranges: Iterable[tuple[int, int]]) -> Generator[Floats]:
        try:
            for start, end in ranges:
                self._log.clear()
                with _open(self._av, self._path, start, end) as container:
                    for frame in self._converted(self._frames(container)):
                        channels = frame.to_ndarray().reshape(frame.samples, -1)
                        passed = min(self._ahead, len(channels))
                        self._ahead -= passed
                        yield channels[passed:].mean(axis=1)
        except self._av.FFmpegError as error:
            raise damaged(self._path, error.strerror) from None

    def _converted(self, frames: Iterable[Any]) -> Iterator[Any]:
        """To floats at one rate: joined files may differ in rate and in channels."""
        for _, alike in groupby(frames, lambda f: (f.rate, f.layout.name, f.format.name)):
            resampler = self._av.AudioResampler("flt", rate=self._rate)
            for frame in alike:
                yield from resampler.resample(frame)
            yield from resampler.resample(None)

    def _frames(self, container: Any) -> Iterator[Any]:
        if not (container.streams.audio and container.streams.audio[0].codec_context):
            raise damaged(self._path, "a part of it has no sound track")
        track, stated = container.streams.audio[0], self._stated_seconds(container)
        # What FLAC logs on opening is about its tags.
        self._log[:] = [entry for entry in self._log if entry[1] != "flac"]
        target = min(self._ahead / self._rate, stated or float("inf")) - LEAD_IN
        is_ogg_flac = (container.format.name, track.codec_context.name) == ("ogg", "flac")
        if has_jumped := target > 0 and container.format.name in SEEKABLE and not is_ogg_flac:
            origin = next((frame.time for frame in self._decoded(container, track)), 0.0)
            container.seek(round((origin + target) / track.time_base), stream=track)
        reached = 0.0
        for frame in self._decoded(container, track):
            if has_jumped:
                reached, has_jumped = frame.time - origin, False
                self._ahead = max(self._ahead - round(reached * self._rate), 0)
            if container.format.name == "matroska,webm" and frame.time is not None:
                reached = frame.time  # calls are recorded with gaps where nobody speaks
            reached += frame.samples / frame.rate
            yield frame
        if stated and reached < stated - PADDING:
            raise damaged(self._path, f"it has {reached:.1f} of its {stated:.1f} seconds")

    def _decoded(self, container: Any, track: Any) -> Iterator[Any]:
        is_mp3, packets, junk = container.format.name == "mp3", container.demux(track), None
        for packet in _without_tags(packets) if is_mp3 else packets:
            try:
                frames = packet.decode()
            except self._av.InvalidDataError as error:
                if not is_mp3:  # which may end in padding or in tags of any kind
                    raise
                frames, junk = [], error
            if junk and frames:
                raise junk
            for level, source, message in self._log:
                if level <= self._av.logging.ERROR and source in SKIPS_DAMAGE:
                    raise damaged(self._path, message)
            self._log.clear()
            yield from frames

    def _stated_seconds(self, container: Any) -> float | None:
        track = container.streams.audio[0]
        if any(message.startswith("Estimating duration") for _, _, message in self._log):
            return None
        if container.format.name == "matroska,webm":  # which states only its longest track's
            is_known = container.duration and len(container.streams) == 1
            return container.duration / self._av.time_base if is_known else None
        return float(track.duration * track.time_base) if track.duration else None


def _open(av: Any, path: Path, start: int, end: int) -> Any:
    """The file's bytes from `start` to `end`, where 0 is the end of the file."""
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "subfile,file"}
    address = f"subfile,,start,{start},end,{end},,:file:{path.absolute()}"
    return av.open(address, container_options=options, metadata_errors="ignore")


@contextmanager
def _captured(logging: Any) -> Iterator[Log]:
    level, skipped_repeats = logging.get_level(), logging.get_skip_repeated()
    logging.set_level(logging.WARNING)
    logging.set_skip_repeated(False)
    try:
        with logging.Capture() as log:
            yield log
    finally:
        logging.set_level(level)
        logging.set_skip_repeated(skipped_repeats)


def _ogg_links(path: Path) -> list[tuple[int, int]]:
    """The byte ranges of a chain's links, each of which may have its own codec and rate."""
    starts, size, in_first_pages = [0], path.stat().st_size, True
    with path.open("rb") as file:
        while (header := file.read(OGG_PAGE.size)).startswith(b"OggS"):
            _, flags, segments = OGG_PAGE.unpack(header.ljust(OGG_PAGE.size, b"\0"))
            start = file.tell() - len(header)
            if flags & OGG_FIRST_PAGE and not in_first_pages:
                starts.append(start)
            in_first_pages = bool(flags & OGG_FIRST_PAGE)
            if file.seek(start + OGG_PAGE.size + segments + sum(file.read(segments))) > size:
                raise damaged(path, "it ends early")
    return list(pairwise([*starts, size]))


def _without_tags(packets: Iterable[Any]) -> Iterator[Any]:
    """The tags between joined MP3 files come as packets, and a picture as many."""
    left = 0
    for packet in packets:
        data = bytes(packet)
        if left <= 0 and (tag := ID3_TAG.search(data)):
            size = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))
            left = tag.start() + ID3_HEADER + size
        if left <= 0 and b"APETAGEX" not in data:
            yield packet
        left -= len(data)
