import bz2
import gzip
import lzma

import pytest

from asrlm import AsrlmError
from asrlm.core import limits
from asrlm.formats import files


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_lines_keep_their_numbers(write, compress, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 3)
    path = write("t", compress("\ufeffa b \r\n\r\n c\rd\n\ufeffe".encode()))
    assert list(files.read_lines(path)) == [(1, "a b"), (3, "c"), (4, "d"), (5, "e")]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_damaged_compression_is_named(write, compress):
    data = compress(b"red fox\n" * 100)
    for damaged in (data[:-5], data[:20] + bytes(8) + data[28:]):
        with pytest.raises(AsrlmError, match="cut off or damaged"):
            files.read_text(write("t", damaged))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused_unless_named(write, encoding):
    path = write("t", "café\n".encode(encoding))
    with pytest.raises(AsrlmError, match="line 1: not UTF-8"):
        files.read_text(path)
    assert files.read_text(path, encoding=encoding) == "café\n"


def test_a_missing_file_points_to_its_neighbour(write, tmp_path):
    write("train.txt", "a")
    with pytest.raises(AsrlmError, match=r"no such file.*Did you mean 'train.txt'"):
        files.read_text(tmp_path / "trian.txt")


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 50)
    with pytest.raises(AsrlmError, match="line 2: the line is longer"):
        files.read_text(write("t", "a\n" + "b" * 99))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("out.txt", "old")
    with pytest.raises(KeyboardInterrupt), files.create(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
