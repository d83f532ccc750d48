"""Sound is read to its end, and a file that has lost some of it is refused."""

import io
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from asrlm import AsrlmError
from asrlm.formats.audio import Recording, open_sound

av, soundfile = pytest.importorskip("av"), pytest.importorskip("soundfile")

SECONDS = 6
KINDS = {
    "mp3": ("mp3", "libmp3lame"),
    "flac": ("flac", "flac"),
    "oga": ("ogg", "flac"),
    "opus": ("ogg", "libopus"),
    "m4a": ("ipod", "aac"),
    "aac": ("adts", "aac"),
    "webm": ("webm", "libopus"),
    "wav": ("wav", "pcm_s16le"),
}


def sweep(rate):
    """Its pitch tells the time: 300 Hz, and 200 more each second."""
    time = np.arange(SECONDS * rate) / rate
    return (0.3 * np.sin(2 * np.pi * (300 * time + 100 * time**2))).astype(np.float32)


def time_of(samples, rate):
    pitch = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * rate)).argmax() / 4
    return (pitch - 300) / 200


def encoded(kind, rate=16000, piped=False):
    """A writer that cannot go back, as to a pipe, leaves the length out of the header."""
    data, (container, codec) = io.BytesIO(), KINDS[kind]
    options = {"movflags": "frag_keyframe+empty_moov"} if piped and kind == "m4a" else {}
    target = SimpleNamespace(write=data.write) if piped else data
    with av.open(target, "w", format=container, options=options) as file:
        track = file.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(sweep(rate)[None], format="flt", layout="mono")
        frame.rate, frame.pts = rate, 0
        file.mux([*track.encode(frame), *track.encode(None)])
    return data.getvalue()


def saved(format, samples=None, rate=16000, **options):
    data = io.BytesIO()
    soundfile.write(
        data, sweep(rate) if samples is None else samples, rate, format=format, **options
    )
    return data.getvalue()


def read(path, *part):
    with open_sound(Recording(path, *part)) as sound:
        return np.concatenate([sound.read(5000), sound.read(10**9)]), sound.rate


def check_whole(path, copies=1):
    samples, rate = read(path)
    assert len(samples) / rate == pytest.approx(copies * SECONDS, abs=0.2 * copies)
    assert time_of(samples[-rate:], rate) == pytest.approx(SECONDS - 0.5, abs=0.15)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("piped", [False, True])
def test_a_file_is_read_whole_or_from_an_offset_whether_or_not_it_states_its_length(
    write, kind, piped
):
    check_whole(path := write(f"a.{kind}", encoded(kind, piped=piped)))
    whole, rate = read(path)
    for offset in (0.5, 3, 4.5):
        part, _ = read(path, offset, 1)
        expected = time_of(whole[round(offset * rate) :][:rate], rate)
        assert (len(part), time_of(part, rate)) == (rate, pytest.approx(expected, abs=0.005))
    with pytest.raises(AsrlmError, match="no sound in it"):
        read(path, SECONDS + 1)


def test_an_mp3_of_variable_rate_with_no_header_is_longer_than_its_start_suggests(write):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 44100)
    data = saved("MP3", np.concatenate([noise, np.zeros(9 * 44100)]), 44100)
    samples, rate = read(write("a.mp3", data.replace(b"Xing", b"\0\0\0\0", 1)))
    assert len(samples) / rate == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize(
    "parts",
    [
        [("mp3", 16000), ("mp3", 16000)],
        [("mp3", 44100), ("mp3", 22050)],
        [("opus", 16000), ("opus", 16000)],
        [("oga", 16000), ("opus", 48000), ("oga", 8000)],
    ],
)
def test_joined_files_are_read_to_the_end_of_the_last(write, parts):
    path = write("joined", b"".join(encoded(*part) for part in parts))
    check_whole(path, len(parts))
    assert time_of(*read(path, SECONDS + 3, 1)) == pytest.approx(3.5, abs=0.2)


def test_chained_vorbis_may_change_its_rate(write):
    check_whole(write("a.ogg", saved("OGG") + saved("OGG", rate=22050)), 2)


def test_a_picture_between_mp3_files_and_padding_after_them_are_no_sound(write):
    picture = np.random.default_rng(0).bytes(3 << 14)
    tag = b"ID3\3\0\0" + bytes([0, 3, 0, 0]) + b"APIC" + picture[4:]
    check_whole(write("a.mp3", 2 * (tag + saved("MP3")) + bytes(3000)), 2)


@pytest.mark.parametrize("format", ["WAV", "RF64", "FLAC", "AIFF", "AU", "NIST", "OGG", "MP3"])
@pytest.mark.parametrize("kept", [0, 0.0001, 0.6, 0.9])
def test_an_empty_or_cut_off_file_is_named(write, format, kept):
    data = saved(format)
    with pytest.raises(AsrlmError, match="cut: "):
        read(write("cut", data[: int(kept * len(data))]))


@pytest.mark.parametrize("kind", ["flac", "oga", "opus", "m4a", "webm"])
@pytest.mark.parametrize("piped", [False, True])
def test_a_cut_off_stream_is_refused(write, kind, piped):
    data = encoded(kind, piped=piped)
    with pytest.raises(AsrlmError, match="damaged"):
        read(write(f"a.{kind}", data[: int(0.6 * len(data))]))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "wav"])
def test_a_hole_in_a_file_is_refused(write, kind):
    data = bytearray(encoded(kind, piped=True))
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    with pytest.raises(AsrlmError, match="damaged"):
        read(write(f"a.{kind}", bytes(data)))


def test_a_playlist_is_no_sound(write):
    write("a.mp3", encoded("mp3"))
    with pytest.raises(AsrlmError, match="not sound in a known format"):
        read(write("list.mp3", "ffconcat version 1.0\nfile a.mp3\n"))


@pytest.mark.parametrize(("samples", "message"), [([], "no sound"), ([0, np.nan], "NaN")])
def test_a_file_with_no_usable_samples_is_named(write, samples, message):
    with pytest.raises(AsrlmError, match=f"a.wav: .*{message}"):
        read(write("a.wav", saved("WAV", samples, subtype="FLOAT")))


def test_compressed_sound_is_decoded_only_as_it_is_read(write):
    path, samples = write("a.oga", 20 * encoded("oga")), 0
    tracemalloc.start()
    with open_sound(Recording(path)) as sound:
        while count := len(sound.read(sound.rate)):
            samples += count
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples == 20 * SECONDS * 16000
    assert peak < 0.2 * 4 * samples
