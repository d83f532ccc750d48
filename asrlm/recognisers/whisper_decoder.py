"""Whisper's decoder, one token at a time, for the beams of several recordings at once.

Transformers keeps a copy of the sound's keys and values for each row of a beam, and reading those
is most of a step's work. Here the rows of a beam share one copy.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.recognisers.whisper import Whisper


class Memory:
    """Each layer's keys and values, for one piece of sound and the beam that transcribes it."""

    def __init__(self, states: Any) -> None:
        self.states, self.length = states, 0
        self.sound: list[tuple[Any, Any]] = []  # (heads, frames, width), (heads, width, frames)
        self.text: dict[int, Any] = {}  # by layer: (rows, keys and values, heads, tokens, width)


class Question(NamedTuple):
    """What follows, if each of these rows of the last question takes this token?"""

    memory: Memory
    rows: Sequence[int]
    tokens: Sequence[int]


def answer(whisper: Whisper, questions: Sequence[Question]) -> list[Floats]:
    """ln P of each token, with a row for each that was asked about."""
    torch, decoder = whisper.torch, whisper.network.get_decoder()
    sizes = [len(question.rows) for question in questions]
    with torch.inference_mode():
        tokens = torch.tensor([t for q in questions for t in q.tokens], device=whisper.device)
        places = [q.memory.length for q in questions for _ in q.rows]
        hidden = decoder.embed_tokens(tokens) + decoder.embed_positions.weight[places]
        rows = [torch.tensor(question.rows, device=whisper.device) for question in questions]
        for index, layer in enumerate(decoder.layers):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            new = torch.stack([attention.k_proj(normed), attention.v_proj(normed)], 1)
            parts = _heads(attention, new)[:, :, :, None].split(sizes)
            found = []
            for (memory, *_), queries, part, row in zip(
                questions, _queries(attention, normed).split(sizes), parts, rows, strict=True
            ):
                past = (
                    memory.text[index].index_select(0, row) if memory.length else part[..., :0, :]
                )
                both = memory.text[index] = torch.cat([past, part], 3)
                found.append(_attend_to_text(torch, queries, both))
            hidden = hidden + attention.out_proj(torch.cat(found).flatten(1))

            attention, normed = layer.encoder_attn, layer.encoder_attn_layer_norm(hidden)
            found = []
            for (memory, *_), queries in zip(
                questions, _queries(attention, normed).split(sizes), strict=True
            ):
                if not memory.length:
                    memory.sound.append(_of_sound(attention, memory.states.to(hidden)))
                keys, values = memory.sound[index]
                shares = (keys @ queries.permute(1, 2, 0)).mT.contiguous().softmax(-1)
                found.append((shares @ values.mT).transpose(0, 1))
            hidden = hidden + attention.out_proj(torch.cat(found).flatten(1))
            hidden = hidden + layer.fc2(
                layer.activation_fn(layer.fc1(layer.final_layer_norm(hidden)))
            )
        logits = whisper.network.proj_out(decoder.layer_norm(hidden))
        scores = logits.log_softmax(-1, dtype=torch.float32).cpu().numpy()
    for question in questions:
        question.memory.length += 1
    return np.split(scores, np.cumsum(sizes[:-1], dtype=int))


def bytes_per_piece(whisper: Whisper) -> int:
    """Those of the sound's keys and values."""
    config = whisper.network.config
    numbers = 2 * config.decoder_layers * config.max_source_positions * config.d_model
    return int(numbers * whisper.network.dtype.itemsize)


def _heads(attention: Any, vectors: Any) -> Any:
    return vectors.unflatten(-1, (attention.num_heads, attention.head_dim))


def _queries(attention: Any, normed: Any) -> Any:
    return _heads(attention, attention.q_proj(normed) * attention.scaling)


def _of_sound(attention: Any, states: Any) -> tuple[Any, Any]:
    """Each is laid out as its product is quickest."""
    keys, values = (_heads(attention, f(states)) for f in (attention.k_proj, attention.v_proj))
    return keys.transpose(0, 1).contiguous(), values.permute(1, 2, 0).contiguous()


def _attend_to_text(torch: Any, queries: Any, both: Any) -> Any:
    """In float32: for bfloat16, each new shape would compile a kernel of its own."""
    keys, values = both.float().unbind(1)
    attend = torch.nn.functional.scaled_dot_product_attention
    return attend(queries[:, :, None].float(), keys, values, scale=1.0)[:, :, 0].to(queries.dtype)
