"""Text to train on: samples of the official corpus of books, and train-clean-100's transcripts."""

from pathlib import Path

from asrlm.core.progress import progress
from asrlm.datasets.archives import unpack
from asrlm.datasets.download import Download, md5_of
from asrlm.datasets.librispeech import audio
from asrlm.datasets.sampling import sample_parts
from asrlm.datasets.steps import Step
from asrlm.formats.files import read_text, write_lines, write_text

SERVER = "https://www.openslr.org/resources/11"
CORPUS = Download(SERVER, "librispeech-lm-norm.txt.gz", 1507, "c83c64c726a1aedfe65f80aa311de402")
VOCABULARY = Download(SERVER, "librispeech-vocab.txt", 1.7, "bf3cc7a50112831ed8b0afa40cae96a5")
TRAINING_SET = Download(
    audio.SERVER, "train-clean-100.tar.gz", 6387, "2a93770f6d5c6c964bc36631d331a522"
)
TRANSCRIPTS = "train-clean-100.txt.gz"
BOOKS = [f"books-{number}.txt.gz" for number in (1, 2, 3, 4)]
BOOK_WORDS, SEED = 10_000_000, 0


def book_steps() -> list[Step]:
    corpus = Step("text", [CORPUS.name], CORPUS, is_genuine=lambda f: md5_of(f) == CORPUS.md5)
    return [Step("text", BOOKS, [corpus], _sample_books)]


def transcript_steps() -> list[Step]:
    return [
        Step("text", [f"{VOCABULARY.name}.gz"], VOCABULARY, _compress),
        Step("text", [TRANSCRIPTS], TRAINING_SET, _gather_transcripts),
    ]


def _sample_books(root: Path, scratch: Path) -> None:
    samples = sample_parts(
        root / "text" / CORPUS.name, parts=len(BOOKS), words=BOOK_WORDS, seed=SEED
    )
    with progress("Writing samples", len(BOOKS)) as advance:
        for name, lines in zip(BOOKS, samples, strict=True):
            write_lines(scratch / name, lines)
            advance(1)


def _compress(file: Path, scratch: Path) -> None:
    write_text(scratch / f"{file.name}.gz", read_text(file))


def _gather_transcripts(archive: Path, scratch: Path) -> None:
    unpack(archive, scratch, {r"LibriSpeech/[^/]+/(\d+/\d+/[\d-]+\.trans\.txt)": r"\1"})
    write_lines(scratch / TRANSCRIPTS, audio.transcripts_of(scratch).values())
