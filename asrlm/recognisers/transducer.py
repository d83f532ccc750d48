"""A transducer, such as Parakeet TDT: an encoder, a prediction network over the tokens so far, and
a joint network that gives the next token and how many frames it takes (Xu et al., 2023)."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import StrPath
from asrlm.formats.audio import Sound
from asrlm.formats.models.pretrained import load_part
from asrlm.recognisers.encoders import EncoderDecoder
from asrlm.recognisers.windows import WHOLE_SECONDS, Window, windows_between_pauses

LOADERS = {"parakeet_tdt": "AutoModelForTDT", "parakeet_rnnt": "ParakeetForRNNT"}
SHORTEST_SECONDS = 0.1


class Prediction:
    """The prediction network after some tokens. It is worked out once, when it is first needed."""

    __slots__ = ("before", "state", "token")

    def __init__(self, before: "Prediction | None", token: int) -> None:
        self.before, self.token = before, token
        self.state: Any = None  # rows: the output, then each layer's hidden state, then its cell


class Question(NamedTuple):
    """What follows each of these texts, at one frame?"""

    frame: Any
    predictions: Sequence[Prediction]


class Answer(NamedTuple):
    tokens: Floats  # ln P, with a row for each text
    durations: Floats


class Transducer(EncoderDecoder):
    """Plain RNN-T is the case whose only duration is 0, since a blank moves at least one frame."""

    def __init__(self, source: StrPath, precision: str = "auto") -> None:
        config = load_part("AutoConfig", source, extra="audio")
        self.loader = LOADERS[config.model_type]
        super().__init__(source, precision)
        self.size, self.shortest = config.vocab_size, round(SHORTEST_SECONDS * self.rate)
        self.blank: int = config.blank_token_id
        self.durations: list[int] = list(getattr(config, "durations", [0]))
        self.most_tokens: int = config.max_symbols_per_step  # in one frame
        step = self.extractor.hop_length * config.encoder_config.subsampling_factor
        self.frame_shift: float = step / self.rate

    @staticmethod
    def fits(config: Any) -> bool:
        return config.model_type in LOADERS

    def windows(self, sound: Sound) -> Iterator[Window]:
        return windows_between_pauses(sound, WHOLE_SECONDS)

    def hear(self, batch: Sequence[Floats]) -> list[Any]:
        with self.torch.inference_mode():
            heard = self.network.get_audio_features(**self.inputs(batch))
        pairs = zip(heard.pooler_output, heard.attention_mask, strict=True)
        return [frames[: mask.sum()].to("cpu", copy=True) for frames, mask in pairs]

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        torch, sizes = self.torch, [len(question.predictions) for question in questions]
        predictions = [each for question in questions for each in question.predictions]
        with torch.inference_mode():
            if new := [each for each in predictions if each.state is None]:
                self._predict(new)
            frames = torch.stack([question.frame for question in questions])
            logits = self.network.joint(
                decoder_hidden_states=torch.stack([each.state for each in predictions])[:, 0],
                encoder_hidden_states=frames.repeat_interleave(torch.tensor(sizes), 0).to(
                    self.device
                ),
            ).float()
            tokens, durations = logits[:, : self.size], logits[:, self.size :]
            durations = durations if durations.shape[1] else logits[:, :1]  # one, and certain
            parts = (each.log_softmax(-1).cpu().numpy() for each in (tokens, durations))
        return list(
            map(Answer, *(np.split(part, np.cumsum(sizes[:-1], dtype=int)) for part in parts))
        )

    def _predict(self, new: Sequence[Prediction]) -> None:
        torch, decoder = self.torch, self.network.decoder
        layers = decoder.lstm.num_layers
        vectors = decoder.embedding(torch.tensor([each.token for each in new], device=self.device))
        zeros = vectors.new_zeros(1 + 2 * layers, vectors.shape[1])
        before = torch.stack([each.before.state if each.before else zeros for each in new], 1)
        hidden, cells = list(before[1 : 1 + layers]), list(before[1 + layers :])
        # A cell at a time, since the whole LSTM lays out its weights anew in every call.
        for layer, weights in enumerate(decoder.lstm.all_weights):
            vectors, cells[layer] = torch.lstm_cell(
                vectors, (hidden[layer], cells[layer]), *weights
            )
            hidden[layer] = vectors
        states = torch.stack([decoder.decoder_projector(vectors), *hidden, *cells])
        for each, state in zip(new, states.unbind(1), strict=True):
            each.before, each.state = None, state
