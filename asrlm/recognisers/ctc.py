"""A pretrained CTC network, such as wav2vec2: sound in, emissions out."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.core.hypotheses.emissions import Labels
from asrlm.formats.audio import Sound
from asrlm.formats.emissions import write_frames
from asrlm.formats.models.pretrained import short_name
from asrlm.recognisers.base import Piece, Recogniser
from asrlm.recognisers.windows import Window, overlapping_windows

SHORTEST_STEP = 0.025  # in seconds: the shortest sound that a network takes is found to within this
PROBE_SECONDS = (0.4, 1.2)


class CtcNetwork(Recogniser):
    loader, may_lack, suffix = "AutoModelForCTC", ("masked_spec_embed",), ".npy"

    def __init__(self, source: StrPath, precision: str = "auto") -> None:
        super().__init__(source, precision)
        # In other architectures padding changes the output, so they hear each window alone.
        self._masks_padding = self.network.config.model_type == "parakeet_ctc"
        self.batch_seconds *= self._masks_padding
        self.shortest = self._find_shortest()
        self.labels = self._read_labels(self.tokenizer)

    @staticmethod
    def fits(config: Any) -> bool:
        return type(config) in import_extra("transformers", extra="audio").MODEL_FOR_CTC_MAPPING

    @property
    def name(self) -> str:
        return f"{short_name(self.source)} {self.digest[:12]}"

    def windows(self, sound: Sound) -> Iterator[Window]:
        return overlapping_windows(sound)

    def hear(self, batch: Sequence[Floats]) -> list[Any]:
        with self.torch.inference_mode():
            if self._masks_padding:
                heard = self.network.encoder(**self.inputs(batch))
                padded = self.network.ctc_head(heard.last_hidden_state)
                logits = [
                    padded[row, : mask.sum()] for row, mask in enumerate(heard.attention_mask)
                ]
            else:
                logits = [self.network(**self.inputs([samples])).logits[0] for samples in batch]
            return [each.float().log_softmax(-1).cpu().numpy() for each in logits]

    def piece(self, window: Window, output: Any) -> Piece:
        first, last = (round(s / self.labels.seconds_per_frame()) for s in window[1:3])
        if output is None:
            output = np.full((max(1, last), len(self.labels.names)), -np.inf, np.float32)
            output[:, self.labels.blank] = 0
        return super().piece(window, output[first : max(1, last)].copy())

    def write(self, path: Path, pieces: Sequence[Piece]) -> None:
        write_frames(path, np.concatenate([piece.output for piece in pieces]))

    def _find_shortest(self) -> int:
        """The fewest samples that fill the network's filters. Fewer hold no word."""
        noise = np.random.default_rng(0).normal(0, 0.1, round(PROBE_SECONDS[0] * self.rate))
        step, reason = round(SHORTEST_STEP * self.rate), "its output is not finite"
        for count in range(step, len(noise) + 1, step):
            try:
                with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                    [frames] = self.hear([noise[:count].astype(np.float32)])
            except Exception as error:  # each architecture fails in a way of its own
                reason = str(error).strip().partition("\n")[0]
            else:
                if len(frames) and np.isfinite(frames).all():
                    return count
        remedy = "Choose another CTC model."
        raise AsrlmError(f"the model cannot be run ({reason})", path=self.source, remedy=remedy)

    def _read_labels(self, tokenizer: Any) -> Labels:
        """Networks do not state their frame rate in one way, so it is measured."""
        short, long = self.hear([np.zeros(round(s * self.rate), np.float32) for s in PROBE_SECONDS])
        names = {column: name for name, column in tokenizer.get_vocab().items()}
        if getattr(tokenizer, "do_lower_case", False):
            special = set(tokenizer.all_special_ids)
            names |= {column: names[column].lower() for column in names.keys() - special}
        if (separator := getattr(tokenizer, "word_delimiter_token_id", None)) in names:
            names[separator] = "<space>" if names[separator] != "|" else "|"
        blank = tokenizer.pad_token_id
        return Labels(
            names=tuple(names.get(column, "<unk>") for column in range(short.shape[1])),
            blank=self.network.config.pad_token_id if blank is None else blank,
            frame_shift=round((PROBE_SECONDS[1] - PROBE_SECONDS[0]) / (len(long) - len(short)), 6),
        )
