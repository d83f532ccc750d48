"""A pretrained CTC network, such as wav2vec2: sound in, emissions out."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.core.hypotheses.emissions import Labels
from asrlm.core.progress import Advance
from asrlm.formats.audio import Sound
from asrlm.formats.models.pretrained import digest_network, short_name
from asrlm.recognisers.base import Recogniser
from asrlm.recognisers.windows import is_silent, overlapping_windows, resample

SHORTEST_STEP = 0.025  # in seconds: the shortest sound that a network takes is found to within this
PROBE_SECONDS = (0.4, 1.2)


class CtcNetwork(Recogniser):
    loader, may_lack = "AutoModelForCTC", ("masked_spec_embed",)

    def __init__(self, source: StrPath) -> None:
        super().__init__(source)
        self._shortest = self._find_shortest()
        self.labels = self._read_labels(self.tokenizer)

    @staticmethod
    def fits(config: Any) -> bool:
        return type(config) in import_extra("transformers", extra="audio").MODEL_FOR_CTC_MAPPING

    @cached_property
    def digest(self) -> str:
        return digest_network(self.network)

    @property
    def name(self) -> str:
        return f"{short_name(self.source)} {self.digest[:12]}"

    def emissions(self, sound: Sound, advance: Advance) -> Floats:
        """`advance` is told of each second that is done."""
        parts, frame_shift = [], self.labels.seconds_per_frame()
        for samples, start, stop in overlapping_windows(sound):
            heard = resample(samples, sound.rate, self.rate)
            frames = self.hear(np.pad(heard, (0, max(0, self._shortest - len(heard)))))
            if len(heard) < self._shortest or is_silent(samples, sound.rate):
                frames[:] = np.where(np.arange(frames.shape[1]) == self.labels.blank, 0, -np.inf)
            stop = min(stop, len(samples) / sound.rate)
            parts.append(frames[round(start / frame_shift) : round(stop / frame_shift)].copy())
            advance(stop - start)
        return np.concatenate(parts)

    def hear(self, samples: Floats) -> Floats:
        inputs = self.extractor(samples, sampling_rate=self.rate, return_tensors="pt")
        with self.torch.inference_mode():
            frames: Floats = self.network(**inputs).logits[0].log_softmax(-1).numpy()
        return frames

    def _find_shortest(self) -> int:
        """The fewest samples that fill the network's filters. Fewer hold no word."""
        noise = np.random.default_rng(0).normal(0, 0.1, round(PROBE_SECONDS[0] * self.rate))
        step, reason = round(SHORTEST_STEP * self.rate), "its output is not finite"
        for count in range(step, len(noise) + 1, step):
            try:
                with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                    frames = self.hear(noise[:count].astype(np.float32))
            except Exception as error:  # each architecture fails in a way of its own
                reason = str(error).strip().partition("\n")[0]
            else:
                if len(frames) and np.isfinite(frames).all():
                    return count
        remedy = "Choose another CTC model."
        raise AsrlmError(f"the model cannot be run ({reason})", path=self.source, remedy=remedy)

    def _read_labels(self, tokenizer: Any) -> Labels:
        """Networks do not state their frame rate in one way, so it is measured."""
        short, long = (self.hear(np.zeros(round(s * self.rate), np.float32)) for s in PROBE_SECONDS)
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
