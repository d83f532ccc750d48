"""A beam search over Whisper's tokens, from a recording to its distinct texts."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import product

from asrlm.core.compute.arrays import Floats
from asrlm.core.notes import note
from asrlm.core.progress import Advance
from asrlm.formats.audio import Sound
from asrlm.recognisers.whisper import Whisper
from asrlm.recognisers.windows import is_silent, pieces_between_pauses, quietest_moment, resample
from asrlm.text.spoken import strip_punctuation

SMALLEST_BEAM = 5
TOKENS_PER_SECOND = 10  # past this, a text that repeats itself is ended
SPARE_TOKENS = 20
REPEATED_TOKENS, REPEATS = 10, 3  # a text repeats itself if so long a run comes so often
SHORTEST_SPLIT = 8  # seconds
NO_SPEECH = 0.6  # Whisper's own rule: no speech is this likely, and the text is unsure
UNSURE = -1.0  # ln P for each token

Texts = dict[str, float]  # with the ln P of their tokens, the end included


class AttentionSearch:
    def __init__(self, whisper: Whisper, count: int, punctuated: bool, beam: int | None) -> None:
        self._whisper, self._count, self._punctuated = whisper, count, punctuated
        # Many beams differ in punctuation alone, so more are needed when it goes.
        self._beam = beam or max(SMALLEST_BEAM, count if self._punctuated else 2 * count)

    def texts(self, sound: Sound, advance: Advance) -> Texts:
        """Up to `count` distinct texts, best first. Those of a long recording join its pieces'."""
        joined: Texts = {"": 0.0}
        for samples in pieces_between_pauses(sound, self._whisper.extractor.chunk_length):
            for found in self._searches(samples, sound.rate):
                texts = [(t if self._punctuated else strip_punctuation(t), s) for t, s in found]
                pairs = product(joined.items(), texts)
                joined = _best([(f"{a} {b}", p + q) for (a, p), (b, q) in pairs], self._count)
            advance(len(samples) / sound.rate)
        return joined

    def _searches(self, samples: Floats, rate: int) -> Iterator[list[tuple[str, float]]]:
        """A piece whose text would not fit the decoder, as in scripts that take several tokens for
        a letter, is cut in two at a pause."""
        if is_silent(samples, rate):
            return
        third, can_split = len(samples) // 3, len(samples) >= SHORTEST_SPLIT * rate
        heard = resample(samples, rate, self._whisper.rate)
        if found := self._search(heard, can_split):
            yield found
        else:
            cut = quietest_moment(samples[: 2 * third], rate, third)
            yield from self._searches(samples[:cut], rate)
            yield from self._searches(samples[cut:], rate)

    def _search(self, samples: Floats, can_split: bool) -> list[tuple[str, float]]:
        """Whisper's own `generate` repeats its best text when asked for several, and divides
        scores by their length, so the beam search is written out here. It gives nothing if the
        sound must be split."""
        whisper, beam = self._whisper, self._beam
        torch, network, settings = whisper.torch, whisper.network, whisper.network.generation_config
        rate, end = whisper.rate, whisper.tokenizer.eos_token_id
        with torch.inference_mode():
            heard, prompt, no_speech = whisper.hear(samples)
            usual = SPARE_TOKENS + TOKENS_PER_SECOND * len(samples) // rate
            longest = network.config.max_target_positions - len(prompt)
            tokens, scores, cache = torch.tensor([prompt]), torch.zeros(1), None
            ended: list[tuple[float, list[int]]] = []
            for length in range(longest + 1):
                is_stuck = length >= usual and _repeats_itself(tokens[0].tolist())
                is_cut, leads = is_stuck or length == longest, not ended or scores[0] > ended[0][0]
                if is_cut and leads and can_split and not is_stuck:
                    return []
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
                floor = -torch.inf if is_cut else totals.flatten().topk(beam).values[-1]
                ends = zip(totals[:, end].tolist(), tokens[:, len(prompt) :].tolist(), strict=True)
                ended = heapq.nlargest(beam, [*ended, *(e for e in ends if e[0] >= floor)])
                totals[:, end] = -torch.inf
                scores, moves = totals.flatten().topk(beam)
                if is_cut or (len(ended) == beam and scores[0] < ended[-1][0]):
                    break
                rows, cache = moves // totals.shape[1], step.cache
                tokens = torch.column_stack([tokens[rows], moves % totals.shape[1]])
                # Every row hears the same sound, so that part is laid out once.
                (cache.self_attention_cache if length else cache).reorder_cache(rows)
        if no_speech > NO_SPEECH and ended[0][0] / (len(ended[0][1]) + 1) < UNSURE:
            return [("", 0.0)]
        if is_cut and len(ended[0][1]) == length:
            note("Whisper did not end a text, which may be repeating itself")
        return [(whisper.tokenizer.decode(words), score) for score, words in ended]


def _repeats_itself(tokens: list[int]) -> bool:
    runs = Counter(zip(*(tokens[start:] for start in range(REPEATED_TOKENS)), strict=False))
    return runs[tuple(tokens[-REPEATED_TOKENS:])] >= REPEATS


def _best(texts: list[tuple[str, float]], count: int) -> Texts:
    """A text that comes twice keeps its higher score."""
    best: Texts = {}
    for text, score in sorted(texts, key=lambda item: -item[1]):
        best.setdefault(" ".join(text.split()), score)
    return dict(list(best.items())[:count])
