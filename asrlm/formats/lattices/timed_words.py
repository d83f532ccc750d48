"""Writes words with their posteriors: NIST's CTM, and SRILM's word meshes."""

from collections.abc import Iterable, Iterator, Sequence

from asrlm.core.confusion_network import ConfusionNetwork, TimedWord
from asrlm.core.errors import StrPath
from asrlm.formats.files import write_lines


def write_ctm(path: StrPath, utterances: Iterable[tuple[str, Sequence[TimedWord]]]) -> None:
    """A line is `utterance channel start duration word confidence`."""
    write_lines(
        path,
        (
            f"{utterance} 1 {start:.2f} {round(end, 2) - round(start, 2):.2f} {word} {chance:.4f}"
            for utterance, words in utterances
            for word, chance, start, end in words
        ),
    )


def write_meshes(path: StrPath, networks: Iterable[ConfusionNetwork]) -> None:
    write_lines(path, (line for network in networks for line in _mesh(network)))


def _mesh(network: ConfusionNetwork) -> Iterator[str]:
    yield f"name {network.utterance}\nnumaligns {len(network.slots)}\nposterior 1"
    for number, slot in enumerate(network.slots):
        rivals = (f"{word.word or '*DELETE*'} {word.posterior:.6g}" for word in slot)
        yield f"align {number} {' '.join(rivals)}"
