"""A pretrained CTC network, such as wav2vec2: sound in, emissions out."""

from typing import Any

import numpy as np

from asrlm.acoustic.windows import is_silent, overlapping_windows, resample
from asrlm.core.arrays import Floats
from asrlm.core.emissions import Labels
from asrlm.core.errors import StrPath, import_extra
from asrlm.core.progress import Advance
from asrlm.formats.audio import Sound
from asrlm.formats.pretrained import load_network, load_part

SHORTEST_SECONDS = 0.1  # a shorter sound is padded, to fill the network's first filters
PROBE_SECONDS = (0.4, 1.2)


class CtcNetwork:
    def __init__(self, source: StrPath) -> None:
        self.name = str(source)
        self._torch = import_extra("torch", extra="audio")
        # The embedding of masked frames serves only in training, and is often not saved.
        self._network = load_network(
            "AutoModelForCTC", source, extra="audio", may_lack=("masked_spec_embed",)
        )
        self._extractor = load_part("AutoFeatureExtractor", source, extra="audio")
        self._rate: int = self._extractor.sampling_rate
        self.labels = self._read_labels(load_part("AutoTokenizer", source, extra="audio"))

    def emissions(self, sound: Sound, advance: Advance) -> Floats:
        """`advance` is told of each second that is done."""
        parts, frame_shift = [], self.labels.frame_shift
        for samples, start, stop in overlapping_windows(sound):
            frames = self._run(resample(samples, sound.rate, self._rate))
            if is_silent(samples, sound.rate):
                frames[:] = np.where(np.arange(frames.shape[1]) == self.labels.blank, 0, -np.inf)
            stop = min(stop, len(samples) / sound.rate)
            parts.append(frames[round(start / frame_shift) : round(stop / frame_shift)].copy())
            advance(stop - start)
        return np.concatenate(parts)

    def _run(self, samples: Floats) -> Floats:
        samples = np.pad(samples, (0, max(0, round(SHORTEST_SECONDS * self._rate) - len(samples))))
        inputs = self._extractor(samples, sampling_rate=self._rate, return_tensors="pt")
        with self._torch.inference_mode():
            frames: Floats = self._network(**inputs).logits[0].log_softmax(-1).numpy()
        return frames

    def _read_labels(self, tokenizer: Any) -> Labels:
        """Networks do not state their frame rate in one way, so it is measured."""
        short, long = (
            self._run(np.zeros(round(s * self._rate), np.float32)) for s in PROBE_SECONDS
        )
        names = {column: name for name, column in tokenizer.get_vocab().items()}
        if (separator := getattr(tokenizer, "word_delimiter_token_id", None)) in names:
            names[separator] = "<space>" if names[separator] != "|" else "|"
        blank = tokenizer.pad_token_id
        return Labels(
            names=tuple(names.get(column, "<unk>") for column in range(short.shape[1])),
            blank=self._network.config.pad_token_id if blank is None else blank,
            frame_shift=round((PROBE_SECONDS[1] - PROBE_SECONDS[0]) / (len(long) - len(short)), 6),
        )
