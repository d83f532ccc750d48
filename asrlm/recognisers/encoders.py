"""A network whose decoder runs inside the search. What is kept is the output of its encoder.

An utterance's file is safetensors. `spans` has the start and stop of each piece that is not silent,
in seconds, and the tensors `0`, `1`, ... have their frames.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.emissions import Labels
from asrlm.formats.files import create
from asrlm.formats.files.structured import check_version
from asrlm.recognisers.base import Piece, Recogniser

SUFFIX = ".safetensors"
VERSION = 1


class EncoderDecoder(Recogniser):
    suffix = SUFFIX
    size: int  # how many tokens the decoder chooses among

    @cached_property
    def spellings(self) -> list[bytes]:
        """What each token adds to a text."""
        names = {token: name for name, token in self.tokenizer.get_vocab().items()}
        names |= dict.fromkeys(self.tokenizer.all_special_ids, "<special>")
        known = tuple(names.get(token, "<special>") for token in range(self.size))
        return Labels(names=known, blank=self.size).spellings

    def write(self, path: Path, pieces: Sequence[Piece]) -> None:
        import torch
        from safetensors.torch import save

        heard = [piece for piece in pieces if piece.output is not None]
        tensors = {str(index): piece.output.contiguous() for index, piece in enumerate(heard)}
        tensors["spans"] = torch.tensor([piece[:2] for piece in heard], dtype=torch.float64)
        with create(path) as stream:
            stream.write(save(tensors, {"format_version": str(VERSION)}))

    @staticmethod
    def read(path: Path) -> list[Piece]:
        """The file is mapped, so a piece takes memory only while it is used."""
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "pt") as file:
                version = int(file.metadata()["format_version"])
                spans = enumerate(file.get_tensor("spans").tolist() if version <= VERSION else ())
                pieces = [Piece(a, b, file.get_tensor(str(index))) for index, (a, b) in spans]
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            remedy = "Delete it, and the network will hear that recording again."
            raise AsrlmError(f"it is damaged ({error})", path=path, remedy=remedy) from error
        check_version({"format_version": version}, VERSION, path)
        return pieces
