"""Whisper: an encoder of sound, and a decoder that gives the next token of a text."""

from collections.abc import Iterator, Sequence
from typing import Any

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.formats.audio import Sound
from asrlm.recognisers.encoders import EncoderDecoder
from asrlm.recognisers.windows import Window, windows_between_pauses

ENGLISH_ONLY_TOKENS = 51_864  # the size of the vocabulary of the `.en` models
GPU_BATCH = 16


class Whisper(EncoderDecoder):
    loader = "WhisperForConditionalGeneration"

    def __init__(self, source: StrPath, precision: str = "auto") -> None:
        super().__init__(source, precision)
        self.end: int = self.tokenizer.eos_token_id
        self.size = self.end + 1  # the special tokens and the times come after it
        settings = self.network.generation_config
        self.suppressed: list[int] = list(settings.suppress_tokens or [])
        self.suppressed_at_start: list[int] = list(settings.begin_suppress_tokens or [])

    @staticmethod
    def fits(config: Any) -> bool:
        return bool(config.model_type == "whisper")

    def windows(self, sound: Sound) -> Iterator[Window]:
        return windows_between_pauses(sound, self.extractor.chunk_length)

    def hear(self, batch: Sequence[Floats]) -> list[Any]:
        """Every window is padded to the full length, so on a CPU a batch gains nothing."""
        size, encoder = 1 if self.device.type == "cpu" else GPU_BATCH, self.network.get_encoder()
        found = []
        with self.torch.inference_mode():
            for first in range(0, len(batch), size):
                states = encoder(self.inputs(batch[first : first + size]).input_features)
                found += [each.to("cpu", copy=True) for each in states.last_hidden_state]
        return found


class Prompt:
    """The tokens that tell Whisper the language and the task.

    Unless a language is given, what a model's folder saves holds, as in transformers: `language`
    and `task`, else the older `forced_decoder_ids`. Otherwise it transcribes, in the language
    that it hears."""

    def __init__(self, whisper: Whisper, told: str | None = None) -> None:
        from transformers.models.whisper.tokenization_whisper import LANGUAGES

        network, source = whisper.network, whisper.source
        config, vocabulary = network.config, whisper.tokenizer.get_vocab()

        def saved(name: str, default: Any = None) -> Any:
            values = (getattr(place, name, None) for place in (network.generation_config, config))
            return next((value for value in values if value is not None), default)

        def token(name: str, listed: Any) -> int:
            if (found := vocabulary.get(f"<|{name}|>") if listed is None else listed) is None:
                remedy = "Check --language, its tokeniser, and its generation_config.json."
                raise AsrlmError(f"it has no token for {quote(name)}", path=source, remedy=remedy)
            return int(found)

        self.start: int = saved("decoder_start_token_id")
        self._no_times = token("notimestamps", saved("no_timestamps_token_id"))
        self.no_speech = self._no_times - 1
        self._languages: list[int] = []
        if not saved("is_multilingual", config.vocab_size != ENGLISH_ONLY_TOKENS):
            if told and _code_of(told) != "en":
                remedy = "Choose a multilingual Whisper, or leave out --language."
                raise AsrlmError("it knows only English", path=source, remedy=remedy)
            return
        language, task = saved("language"), saved("task")
        forced = {} if language or task else dict(saved("forced_decoder_ids", ()))
        forced = {place: each for place, each in forced.items() if each != self._no_times}
        task = task or "transcribe"
        self._task = token(task, forced.get(2) or saved("task_to_id", {}).get(task))
        marks = (f"<|{code}|>" for code in LANGUAGES)
        known = saved("lang_to_id") or {m: vocabulary[m] for m in marks if m in vocabulary}
        if language := told or language:
            code = _code_of(str(language))
            self._languages = [token(code, known.get(f"<|{code}|>"))]
        else:
            self._languages = [forced[1]] if forced.get(1) else list(known.values())

    def tokens(self, first: Any) -> list[int]:
        """`first` is the network's distribution over the token after the start."""
        if not self._languages:
            return [self.start, self._no_times]
        language = max(self._languages, key=lambda token: float(first[token]))
        return [self.start, language, self._task, self._no_times]


def _code_of(language: str) -> str:
    """Whisper has no regions, so `pt-BR` is `pt`."""
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    name = language.lower().strip("<|>").replace("_", "-").partition("-")[0]
    return str(TO_LANGUAGE_CODE.get(name, name))
