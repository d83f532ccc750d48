"""What causal and masked models share: from text to chunks, and from chunks to cached scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import Any, TypeVar

import numpy as np
import torch

from asrlm.core.compute.arrays import Floats
from asrlm.core.compute.devices import best_device, has_fast_bfloat16
from asrlm.core.errors import AsrlmError
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.models.pretrained import digest_network
from asrlm.models.pretrained.chunks import Chunk
from asrlm.models.pretrained.score_cache import ScoreCache
from asrlm.models.pretrained.settings import Settings
from asrlm.text.written_form import written_form

Row = TypeVar("Row")

BATCH_TOKENS = {"cpu": 1024, "cuda": 4096}
DEFAULT_WINDOW = 2048  # for a model that states none
ROUNDING = 2e-5  # a smaller share of a change in the logits is no influence


class PretrainedModel(ABC):
    """A `Scorer`. It has no vocabulary of words, and so no OOVs."""

    looks_ahead: bool  # whether a token's logits depend on the tokens after it

    def __init__(self, network: Any, tokenizer: Any, settings: Settings) -> None:
        self.device = best_device()
        self.network, self.tokenizer, self.settings = network.to(self.device), tokenizer, settings
        self.window = _window(network, tokenizer)
        self.in_bfloat16 = settings.precision == "bfloat16" or (
            settings.precision == "auto" and has_fast_bfloat16(self.device)
        )
        self.precision_name = "bfloat16" if self.in_bfloat16 else "float32"
        if settings.context > self.window // 2:
            cause = f"the context is more than half of the window of {self.window:,} tokens"
            raise self.refusal(cause, f"Give context={self.window // 2} or less.")
        self._check()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.network.name_or_path})"

    @abstractmethod
    def chunks(self, context: list[int], sentence: list[int]) -> list[Chunk]:
        """The chunks whose scores add up to the sentence's."""

    @abstractmethod
    def score_chunks(self, chunks: Iterable[Chunk]) -> Iterator[dict[Chunk, float]]:
        """The scores, a batch at a time."""

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        before = self._context_tokens(Contexts.of(contexts, len(corpus)))
        texts = (" " * bool(b) + self._form(text) for b, text in zip(before, corpus, strict=True))
        parts = list(map(self.chunks, before, self.encode([text.rstrip() for text in texts])))
        if too_long := sum(len(chunks) > 1 for chunks in parts):
            note(
                f"{too_long:,} of the sentences pass the model's window of {self.window:,} tokens, "
                "and are scored in overlapping windows"
            )
        scores = self._cached_scores({chunk for chunks in parts for chunk in chunks})
        return np.array([sum(scores[chunk] for chunk in chunks) for chunks in parts], np.float64)

    def refusal(self, cause: str, remedy: str) -> AsrlmError:
        return AsrlmError(cause, path=self.network.name_or_path, remedy=remedy)

    @torch.inference_mode()
    def logits(self, rows: torch.Tensor) -> torch.Tensor:
        """The model's own forward pass. Rows are never padded: not every model ignores padding."""
        logits: torch.Tensor = self.network(
            input_ids=rows, attention_mask=torch.ones_like(rows)
        ).logits
        return logits

    def probes(self) -> list[tuple[int, ...]]:
        """Short rows of ordinary tokens, for checks. The first two differ only in their last."""
        special = set(self.tokenizer.all_special_ids)
        tokens = list(islice((t for t in range(len(self.tokenizer)) if t not in special), 6))
        rows = [(0, 1, 2, 3, 4), (0, 1, 2, 3, 5), (0, 1, 2, 5, 3, 1), (0, 4, 3), (0, 5, 1)]
        return [tuple(tokens[place % len(tokens)] for place in row) for row in rows]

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

    def even_batches(
        self, rows: Iterable[Row], length: Callable[[Row], int]
    ) -> Iterator[list[Row]]:
        """Only rows of one length go together."""
        for _, alike in groupby(sorted(rows, key=length), length):
            yield from self.batches(alike, length)

    def padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=self.device)

    def _check(self) -> None:
        """A causal model that sees later tokens, as XLNet does, or a masked one that does not,
        would give plausible scores that mean nothing."""
        remedy = "Choose another model, such as hf:openai-community/gpt2."
        try:
            one, other = self.logits(self.padded(self.probes()[:2]))
        except Exception as error:  # each architecture fails in a way of its own
            reason = str(error).strip().partition("\n")[0]
            raise self.refusal(f"the model cannot score plain text ({reason})", remedy) from error
        changes = (one - other).nan_to_num().abs().amax(1)
        if bool(changes[:-1].max() > ROUNDING * changes[-1]) != self.looks_ahead:
            kind, does = ("masked", "ignores") if self.looks_ahead else ("causal", "sees")
            raise self.refusal(f"it is saved as a {kind} model, but {does} later tokens", remedy)

    def _form(self, sentence: str) -> str:
        return written_form(sentence) if self.settings.text == "written" else sentence

    def _context_tokens(self, contexts: Contexts) -> list[list[int]]:
        tokens: list[list[int]] = [[]] * len(contexts)
        size = self.settings.context
        for _, _, indices in contexts.groups() if size else ():
            recent = filter(None, contexts.recent(int(indices[0]), 2 * size))
            last = self.encode([" ".join(map(self._form, recent))])[0][-size:]
            for index in indices.tolist():
                tokens[index] = last
        return tokens

    def _cached_scores(self, chunks: set[Chunk]) -> dict[Chunk, float]:
        cache = ScoreCache(f"{type(self).__name__} {self._digest} {self.in_bfloat16}")
        scores = cache.load(chunks)
        pending = sorted(chunks - scores.keys())
        with progress(f"Scoring with {self.network.name_or_path}", len(pending)) as advance:
            for batch in self.score_chunks(pending) if pending else ():
                cache.save(batch)
                scores |= batch
                advance(len(batch))
        return scores

    @cached_property
    def _digest(self) -> str:
        return digest_network(self.network)


def stated_limits(config: Any, *names: str) -> list[int]:
    """Those of these settings that the model has. A huge or a negative one stands for none."""
    limits = [getattr(config, name, None) for name in names]
    return [limit for limit in limits if isinstance(limit, int) and 0 < limit < 1 << 30]


def _window(network: Any, tokenizer: Any) -> int:
    """The longest row that the model takes. Attention may be local within it."""
    config = network.config.get_text_config()
    limits = stated_limits(config, "max_position_embeddings", "max_seq_len", "max_target_positions")
    for name, table in network.named_modules():
        # RoBERTa and its kin count positions from after that of the padding.
        padding = getattr(table, "padding_idx", None)
        if name.endswith(".position_embeddings") and padding is not None:
            limits.append(len(table.weight) - padding - 1)
    return min([*limits, *stated_limits(tokenizer, "model_max_length")], default=DEFAULT_WINDOW)
