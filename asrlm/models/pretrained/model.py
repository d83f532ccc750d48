"""What causal and masked models share: from text to pieces, and from pieces to cached scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import torch
import xxhash

from asrlm.core.arrays import Floats
from asrlm.core.contexts import Contexts
from asrlm.core.corpus import Corpus
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.models.pretrained.pieces import Piece
from asrlm.models.pretrained.score_cache import ScoreCache
from asrlm.models.pretrained.settings import Settings
from asrlm.models.pretrained.written_form import written_form

Row = TypeVar("Row")

BATCH_TOKENS = {"cpu": 1024, "cuda": 4096}
DEFAULT_WINDOW = 2048  # for a model that states none


class PretrainedModel(ABC):
    """A `Scorer`. It has no vocabulary of words, and so no OOVs."""

    def __init__(self, network: Any, tokenizer: Any, settings: Settings) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network, self.tokenizer, self.settings = network.to(self.device), tokenizer, settings
        self.window = _window(network.config, tokenizer)
        self.in_bfloat16 = settings.precision == "bfloat16" or (
            settings.precision == "auto" and _has_fast_bfloat16(self.device)
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.network.name_or_path})"

    @abstractmethod
    def pieces(self, context: list[int], sentence: list[int]) -> list[Piece]:
        """The pieces whose scores add up to the sentence's."""

    @abstractmethod
    def score_pieces(self, pieces: Iterable[Piece]) -> Iterator[dict[Piece, float]]:
        """The scores, a batch at a time."""

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        before = self._context_tokens(Contexts.of(contexts, len(corpus)))
        texts = (" " * bool(b) + self._form(text) for b, text in zip(before, corpus, strict=True))
        parts = list(map(self.pieces, before, self.encode([text.rstrip() for text in texts])))
        if too_long := sum(len(pieces) > 1 for pieces in parts):
            note(
                f"{too_long:,} of the sentences pass the model's window of {self.window:,} tokens, "
                "and are scored in overlapping windows"
            )
        scores = self._cached_scores({piece for pieces in parts for piece in pieces})
        return np.array([sum(scores[piece] for piece in pieces) for pieces in parts], np.float64)

    def encode(self, texts: list[str]) -> list[list[int]]:
        """A text that spells a special token, such as `[MASK]`, stays text."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self.tokenizer(texts, **options)["input_ids"]) if texts else []

    def precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16)

    def batches(self, rows: Iterable[Row], length: Callable[[Row], int]) -> Iterator[list[Row]]:
        """Rows of like length go together, longest first, so that there is little padding."""
        ordered, first = sorted(rows, key=length, reverse=True), 0
        while first < len(ordered):
            size = max(BATCH_TOKENS[self.device.type] // length(ordered[first]), 1)
            yield ordered[first : first + size]
            first += size

    def padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=self.device)

    def _form(self, sentence: str) -> str:
        return written_form(sentence) if self.settings.text == "written" else sentence

    def _context_tokens(self, contexts: Contexts) -> list[list[int]]:
        tokens: list[list[int]] = [[]] * len(contexts)
        size = min(self.settings.context, self.window // 2)
        if size < self.settings.context:
            note(f"the context is limited to half of the model's window: {size:,} tokens")
        for _, _, indices in contexts.groups() if size else ():
            recent = filter(None, contexts.recent(int(indices[0]), 2 * size))
            last = self.encode([" ".join(map(self._form, recent))])[0][-size:]
            for index in indices.tolist():
                tokens[index] = last
        return tokens

    def _cached_scores(self, pieces: set[Piece]) -> dict[Piece, float]:
        cache = ScoreCache(f"{type(self).__name__} {self._digest} {self.in_bfloat16}")
        scores = cache.load(pieces)
        pending = sorted(pieces - scores.keys())
        with progress(f"Scoring with {self.network.name_or_path}", len(pending)) as advance:
            for batch in self.score_pieces(pending) if pending else ():
                cache.save(batch)
                scores |= batch
                advance(len(batch))
        return scores

    @cached_property
    def _digest(self) -> str:
        """Of the weights themselves, so that a model that was trained further is a new one."""
        settings = self.network.config.to_diff_dict()
        settings.pop("transformers_version", None)
        digest = xxhash.xxh3_128(repr(sorted(settings.items())).encode())
        for weights in self.network.parameters():
            digest.update(weights.detach().cpu().contiguous().numpy())
        return digest.hexdigest()


def _window(config: Any, tokenizer: Any) -> int:
    """The longest row in which every token can attend to every other."""
    names = ("max_position_embeddings", "sliding_window", "window_size")
    limits = [*(getattr(config, name, None) for name in names), tokenizer.model_max_length]
    stated = [limit for limit in limits if isinstance(limit, int) and 0 < limit < 1 << 30]
    return min(stated, default=DEFAULT_WINDOW)


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("amx_bf16") or features.get("avx512_bf16"))
