import json
import math

import numpy as np
import pytest

from asrlm import AsrlmError
from asrlm.formats.audio import Recording, open_sound
from asrlm.formats.audio.recordings import find_recordings

NOISE = np.random.default_rng(0).uniform(-0.4, 0.4, (16000, 2))


def read_all(recording):
    with open_sound(recording) as sound:
        return np.concatenate([sound.read(5000), sound.read(10**9)])


@pytest.fixture
def save(tmp_path):
    soundfile = pytest.importorskip("soundfile")

    def save(name, samples=NOISE, **options):
        soundfile.write(tmp_path / name, samples, 8000, **options)
        return tmp_path / name

    return save


def test_a_folder_gives_every_sound_file_under_it(tmp_path, write):
    for name in ("a/my talk.WAV", "a/b/x.flac", "y.mp3", "y.wav", "notes.txt", "a/._x.flac"):
        write(name, b"")
    assert list(find_recordings([tmp_path])) == ["x", "my_talk", "y.mp3", "y.wav"]


def test_a_file_that_was_converted_is_heard_once(tmp_path, write):
    for name in ("a.m4a", "a.wav", "b.m4a"):
        write(name, b"")
    assert [r.path.name for r in find_recordings([tmp_path]).values()] == ["a.wav", "b.m4a"]


def test_the_segments_of_a_kaldi_folder_are_its_utterances(tmp_path, write, caplog):
    sound, scp = write("a.wav", b""), write("wav.scp", "r1 a.wav\n")
    write("segments", "u1 r1 0.5 2\r\nu2\tr1 2 -1")
    parts = {"u1": Recording(sound, 0.5, 1.5), "u2": Recording(sound, 2, math.inf)}
    assert find_recordings([tmp_path]) == parts
    assert find_recordings([scp]) == {"r1": Recording(sound)}
    assert "decoded whole" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("u2 r1 0,5 2", "not a segment"),
        ("u2 r1 0 2 A", "not a segment"),
        ("u2", "not a segment"),
        ("u2 r2 0 2", "no recording 'r2'"),
        ("u2 r1 2 1", "no part"),
        ("u1 r1 1 2", "already"),
    ],
)
def test_a_bad_segment_is_refused(tmp_path, write, line, message):
    write("wav.scp", "r1 a.wav\n")
    write("segments", f"u1 r1 0 1\n{line}\n")
    with pytest.raises(AsrlmError, match=f"segments, line 2: .*{message}"):
        find_recordings([tmp_path])


def test_wav_scp_names_files_from_anywhere_or_beside_itself(tmp_path, write):
    beside = write("data/my talk.wav", b"")
    scp = write("data/wav.scp", f'\ufeffu1\t{tmp_path}/a.wav \r\n\r\nu2 "my talk.wav"\r\n')
    expected = {"u1": Recording(tmp_path / "a.wav"), "u2": Recording(beside)}
    assert find_recordings([scp]) == find_recordings([scp.parent]) == expected


def test_a_command_in_wav_scp_is_refused_and_never_run(tmp_path, write):
    scp = write("wav.scp", f"u1 a.wav\nu2 touch {tmp_path}/ran |\n")
    with pytest.raises(AsrlmError, match=r"wav.scp, line 2: .* is a command"):
        find_recordings([scp])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wav.scp", "u1 a.wav\nu1 b.wav", "line 2: the id 'u1' is already"),
        ("wav.scp", "a.wav", "line 1: no path"),
        ("wav.scp", "\n", "no recordings"),
        ("files.txt", "a.wav", "a [*].scp file"),
        ("m.jsonl", '{"id": "u1"}', "line 1: no audio_filepath"),
        ("m.jsonl", '{"audio_filepath": "a.wav", "offset": -1}', "line 1: no part"),
    ],
)
def test_a_bad_list_is_refused(write, name, text, message):
    with pytest.raises(AsrlmError, match=message):
        find_recordings([write(name, text)])


def test_a_manifest_names_files_or_parts_of_them_and_channels_are_mixed(save, write):
    save("a.wav")
    entries = [{"id": "whole", "duration": 1.9}, {"id": "part", "offset": 0.5, "duration": 1}]
    lines = [json.dumps({"audio_filepath": "a.wav", **entry}) for entry in entries]
    recordings, mixed = find_recordings([write("m.json", "\n".join(lines))]), NOISE.mean(axis=1)
    assert read_all(recordings["whole"]) == pytest.approx(mixed, abs=1e-4)
    assert read_all(recordings["part"]) == pytest.approx(mixed[4000:12000], abs=1e-4)
