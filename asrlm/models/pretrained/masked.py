"""Masked models, such as BERT, by pseudo-log-likelihood (Salazar et al., 2020):

    PLL(W) = sum_t ln P(token_t | all the other tokens)

It ranks hypotheses, but it is no probability, so it gives no perplexity.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch

from asrlm.models.pretrained.chunks import Chunk, masked_chunks
from asrlm.models.pretrained.model import PretrainedModel
from asrlm.models.pretrained.settings import Settings


class MaskedModel(PretrainedModel):
    gives_probabilities = False
    looks_ahead = True

    def __init__(self, network: Any, tokenizer: Any, settings: Settings) -> None:
        super().__init__(network, tokenizer, settings)
        if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id):
            cause = "the model lacks an opening, a closing or a mask token"
            remedy = "Name cls_token, sep_token and mask_token in tokenizer_config.json."
            raise self.refusal(cause, remedy)

    def chunks(self, context: list[int], sentence: list[int]) -> list[Chunk]:
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return [
            Chunk((opening, *tokens, closing), first + 1, stop + 1)
            for tokens, first, stop in masked_chunks(
                context + sentence, len(context), self.window - 2
            )
        ]

    def score_chunks(self, chunks: Iterable[Chunk]) -> Iterator[dict[Chunk, float]]:
        blanks = [(chunk, place) for chunk in chunks for place in range(chunk.first, chunk.stop)]
        waiting = Counter(chunk for chunk, _ in blanks)
        totals: dict[Chunk, float] = defaultdict(float)
        with self.precision():
            for batch in self.even_batches(blanks, lambda blank: len(blank[0].tokens)):
                for (chunk, _), score in zip(batch, self._fill(batch), strict=True):
                    totals[chunk] += score
                    waiting[chunk] -= 1
                yield {chunk: totals.pop(chunk) for chunk in list(totals) if not waiting[chunk]}

    @torch.inference_mode()
    def _fill(self, blanks: Sequence[tuple[Chunk, int]]) -> list[float]:
        """ln P of the token in each place, when that alone is masked."""
        tokens = self.padded([chunk.tokens for chunk, _ in blanks])
        rows, places = self.padded([range(len(blanks)), [place for _, place in blanks]])
        targets = tokens[rows, places]
        tokens[rows, places] = self.tokenizer.mask_token_id
        logits = self.logits(tokens)[rows, places]
        return list(logits.float().log_softmax(-1)[rows, targets].tolist())
