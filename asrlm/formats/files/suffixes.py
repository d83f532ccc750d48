"""What the suffix of a file's name says about its format, and the rest about its id."""

import unicodedata
from collections.abc import Collection
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

# Any other suffix, such as .txt, .lm or .out, promises no format, and suits any output.
_FORMATS = {
    "an ARPA model": ".arpa",
    "asrlm's binary n-gram model": ".asrlm",
    "another tool's binary file": ".bin .binary .klm .mmap .trie .dmp .pt .pth .ckpt .onnx .pkl",
    "a hidden Markov model": ".hmm",
    "a neural model": ".safetensors",
    "a grammar in NLTK's notation": ".cfg .pcfg",
    "a JSGF grammar": ".gram .jsgf",
    "a lattice or an automaton": ".slf .lat .htk .ark .fst .mesh",
    "a Graphviz drawing": ".dot .gv",
    "timed words": ".ctm .stm .nlp .srt .vtt .textgrid",
    "sclite's transcripts": ".trn",
    "JSON": ".json .jsonl .ndjson",
    "a settings file": ".toml .yaml .yml",
    "a table": ".csv .tsv .xls .xlsx .ods .parquet",
    "arrays": ".npy .npz .h5",
    "an image": ".svg .png .jpg .jpeg .gif .eps .ps",
    "a document": ".pdf .html .htm .xml .doc .docx .odt",
    "sound": ".wav .flac .mp3 .ogg .m4a",
    "an archive": ".zip .tar .tgz .7z .lz4 .lzma",
}
_NAMED_BY = {suffix: name for name, suffixes in _FORMATS.items() for suffix in suffixes.split()}


def format_suffix(path: StrPath) -> str:
    """The suffix that names the format: `.arpa` for `model.ARPA.gz`."""
    path = Path(Path(path).name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def id_of_file(path: Path, suffixes: Collection[str]) -> str:
    """Its name as one word, without these suffixes and those of compression. It is composed, since
    macOS keeps accents apart."""
    while path.suffix.lower() in (*COMPRESSED_SUFFIXES, *suffixes):
        path = path.with_suffix("")
    return "_".join(unicodedata.normalize("NFC", path.name).split())


def check_suffix(path: StrPath, suffixes: Collection[str]) -> None:
    """Refuse a name that promises another format than those that can be written."""
    suffix = format_suffix(path)
    if suffix in _NAMED_BY and suffix not in suffixes:
        cause = f"{suffix} is the name of {_NAMED_BY[suffix]}, which is not what is written here"
        raise AsrlmError(cause, path=path, remedy=f"End the name in {' or '.join(suffixes)}.")
