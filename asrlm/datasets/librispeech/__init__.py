"""LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015), and what the recipes need with it."""

from pathlib import Path

from asrlm.core.errors import choose
from asrlm.datasets.librispeech import audio, hot_words, lists, text
from asrlm.datasets.steps import bring

USUAL_PARTS = {
    "nbest": lists.steps,
    "text": text.book_steps,
    "hot-words": hot_words.steps,
    "audio": audio.steps,
}
PARTS = {**USUAL_PARTS, "transcripts": text.transcript_steps}  # 6.4 GB, for one small model


def fetch_librispeech(
    root: Path, *, only: str | None = None, mirror: str | None = None
) -> list[Path]:
    """Bring what is missing under `root`. Returns the files and folders that are then there."""
    names = USUAL_PARTS if only is None else [choose(only, PARTS, "part")]
    return bring({name: PARTS[name]() for name in names}, root / "librispeech", mirror)
