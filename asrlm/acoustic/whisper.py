"""Whisper: sound in, the hypotheses of its own beam search out."""

import heapq
from itertools import product
from typing import Any

from asrlm.acoustic.windows import is_silent, pieces_between_pauses, resample
from asrlm.core.arrays import Floats
from asrlm.core.errors import StrPath, import_extra
from asrlm.core.notes import note
from asrlm.core.progress import Advance
from asrlm.formats.audio import Sound
from asrlm.formats.pretrained import load_network, load_part
from asrlm.formats.prose import strip_punctuation

SMALLEST_BEAM = 5
TOKENS_PER_SECOND = 10  # more than anyone says: past it, the network is repeating itself
SPARE_TOKENS = 20
NO_SPEECH = 0.6  # Whisper's own rule: no speech is this likely, and the text is unsure
UNSURE = -1.0  # ln P for each token

Texts = dict[str, float]  # with the ln P of their tokens, the end included


class Whisper:
    def __init__(self, source: StrPath) -> None:
        self._torch = import_extra("torch", extra="audio")
        self._network = load_network("WhisperForConditionalGeneration", source, extra="audio")
        self._extractor = load_part("AutoFeatureExtractor", source, extra="audio")
        self._tokenizer = load_part("AutoTokenizer", source, extra="audio")

    def hypotheses(self, sound: Sound, advance: Advance, count: int, punctuated: bool) -> Texts:
        """Up to `count` distinct texts, best first. Those of a long recording join its pieces'."""
        joined: Texts = {"": 0.0}
        # Many beams differ in punctuation alone, so more are needed when it goes.
        beam = max(SMALLEST_BEAM, count if punctuated else 2 * count)
        for samples in pieces_between_pauses(sound, self._extractor.chunk_length):
            if not is_silent(samples, sound.rate):
                found = self._search(
                    resample(samples, sound.rate, self._extractor.sampling_rate), beam
                )
                texts = [(t if punctuated else strip_punctuation(t), s) for t, s in found]
                pairs = product(joined.items(), texts)
                joined = _best([(f"{a} {b}", p + q) for (a, p), (b, q) in pairs], count)
            advance(len(samples) / sound.rate)
        return joined

    def _search(self, samples: Floats, beam: int) -> list[tuple[str, float]]:
        """Whisper's own `generate` repeats its best text when asked for several, and divides
        scores by their length, so the beam search is written out here."""
        torch, network, settings = self._torch, self._network, self._network.generation_config
        rate, end = self._extractor.sampling_rate, self._tokenizer.eos_token_id
        features = self._extractor(samples, sampling_rate=rate, return_tensors="pt").input_features
        with torch.inference_mode():
            heard = network.get_encoder()(features).last_hidden_state
            prompt, no_speech = self._prompt(heard)
            longest = min(
                SPARE_TOKENS + TOKENS_PER_SECOND * len(samples) // rate,
                network.config.max_target_positions - len(prompt),
            )
            tokens, scores, cache = torch.tensor([prompt]), torch.zeros(1), None
            ended: list[tuple[float, list[int]]] = []
            for length in range(longest + 1):
                step = network(
                    encoder_outputs=(heard.expand(len(tokens), -1, -1),),
                    decoder_input_ids=tokens if cache is None else tokens[:, -1:],
                    use_cache=True,
                    cache=cache,
                )
                totals = scores[:, None] + step.logits[:, -1].log_softmax(-1)
                totals[:, settings.suppress_tokens or []] = -torch.inf
                totals[:, end + 1 :] = -torch.inf  # the special tokens and the times
                if not length:
                    totals[:, settings.begin_suppress_tokens or []] = -torch.inf
                # A text ends only if ending is among the best moves, or at the limit.
                floor = totals.flatten().topk(beam).values[-1] if length < longest else -torch.inf
                ends = zip(totals[:, end].tolist(), tokens[:, len(prompt) :].tolist(), strict=True)
                ended = heapq.nlargest(beam, [*ended, *(e for e in ends if e[0] >= floor)])
                totals[:, end] = -torch.inf
                scores, moves = totals.flatten().topk(beam)
                if len(ended) == beam and scores[0] < ended[-1][0]:
                    break
                rows, cache = moves // totals.shape[1], step.cache
                tokens = torch.column_stack([tokens[rows], moves % totals.shape[1]])
                # Every row hears the same sound, so that part is laid out once.
                (cache.self_attention_cache if length else cache).reorder_cache(rows)
        if no_speech > NO_SPEECH and ended[0][0] / (len(ended[0][1]) + 1) < UNSURE:
            return [("", 0.0)]
        if len(ended[0][1]) == longest:
            note("a text of Whisper's is cut off at the length limit; it may be repeating itself")
        return [(self._tokenizer.decode(words), score) for score, words in ended]

    def _prompt(self, heard: Any) -> tuple[list[int], float]:
        """The tokens that ask for a transcript in the language heard, and P(no speech)."""
        settings = self._network.generation_config
        start, plain = settings.decoder_start_token_id, settings.no_timestamps_token_id
        step = self._network(
            encoder_outputs=(heard,), decoder_input_ids=self._torch.tensor([[start]])
        )
        first = step.logits[0, 0].softmax(-1)
        no_speech = float(first[plain - 1])  # its token is the one before
        if not getattr(settings, "is_multilingual", False):
            return [start, plain], no_speech
        language = max(settings.lang_to_id.values(), key=lambda token: float(first[token]))
        return [start, language, settings.task_to_id["transcribe"], plain], no_speech


def _best(texts: list[tuple[str, float]], count: int) -> Texts:
    """A text that comes twice keeps its higher score."""
    best: Texts = {}
    for text, score in sorted(texts, key=lambda item: -item[1]):
        best.setdefault(" ".join(text.split()), score)
    return dict(list(best.items())[:count])
