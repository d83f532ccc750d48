"""Writes words with their posteriors: NIST's CTM, and SRILM's word meshes."""

from collections.abc import Iterable, Iterator, Sequence

from asrlm.core.errors import StrPath
from asrlm.core.hypotheses.confusion_network import ConfusionNetwork, TimedWord
from asrlm.formats.files import write_lines

NO_WORDS = ";; no words:"  # a comment to other tools, since a CTM has only lines for words


def write_ctm(path: StrPath, utterances: Iterable[tuple[str, Sequence[TimedWord]]]) -> None:
    """A line is `utterance channel start duration word confidence`."""
    write_lines(path, (line for name, words in utterances for line in _ctm(name, words)))


def _ctm(utterance: str, words: Sequence[TimedWord]) -> Iterator[str]:
    if not words:
        yield f"{NO_WORDS} {utterance} 1"
    start = 0.0
    for word, chance, begins, end in words:
        start = max(start, round(begins, 2))  # readers put words in order of time
        escaped = "\\@" if word == "@" else word.replace(";", "\\;")
        duration = max(round(end, 2) - start, 0)
        yield f"{utterance} 1 {start:.2f} {duration:.2f} {escaped} {chance:.4f}"


def write_meshes(path: StrPath, networks: Iterable[ConfusionNetwork]) -> None:
    write_lines(path, (line for network in networks for line in _mesh(network)))


def _mesh(network: ConfusionNetwork) -> Iterator[str]:
    yield f"name {network.utterance}\nnumaligns {len(network.slots)}\nposterior 1"
    for number, slot in enumerate(network.slots):
        rivals = (f"{word.word or '*DELETE*'} {word.posterior:.6g}" for word in slot)
        yield f"align {number} {' '.join(rivals)}"
