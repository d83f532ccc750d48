"""Whisper: an encoder of sound, and a decoder that gives the next token of a text."""

from typing import Any, NamedTuple

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.recognisers.base import Recogniser

ENGLISH_ONLY_TOKENS = 51_864  # the size of the vocabulary of the `.en` models


class Heard(NamedTuple):
    states: Any  # the encoder's
    prompt: list[int]
    no_speech: float  # the probability that nothing is said


class Whisper(Recogniser):
    loader = "WhisperForConditionalGeneration"

    def __init__(self, source: StrPath) -> None:
        super().__init__(source)
        self.prompt = Prompt(self.network, self.tokenizer, source)

    @staticmethod
    def fits(config: Any) -> bool:
        return bool(config.model_type == "whisper")

    def hear(self, samples: Floats) -> Heard:
        inputs = self.extractor(samples, sampling_rate=self.rate, return_tensors="pt")
        states = self.network.get_encoder()(inputs.input_features).last_hidden_state
        start = self.torch.tensor([[self.prompt.start]])
        first = self.network(encoder_outputs=(states,), decoder_input_ids=start).logits[0, 0]
        no_speech = float(first.softmax(-1)[self.prompt.no_speech])
        return Heard(states, self.prompt.tokens(first), no_speech)


class Prompt:
    """The tokens that tell Whisper the language and the task.

    What a model's folder saves holds, as in transformers: `language` and `task`, else the
    older `forced_decoder_ids`. Otherwise it transcribes, in the language that it hears."""

    def __init__(self, network: Any, tokenizer: Any, source: StrPath) -> None:
        from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

        config, vocabulary = network.config, tokenizer.get_vocab()

        def saved(name: str, default: Any = None) -> Any:
            values = (getattr(place, name, None) for place in (network.generation_config, config))
            return next((value for value in values if value is not None), default)

        def token(name: str, listed: Any) -> int:
            if (found := vocabulary.get(f"<|{name}|>") if listed is None else listed) is None:
                remedy = "Check its tokeniser, and `language` and `task` in generation_config.json."
                raise AsrlmError(f"it has no token for {quote(name)}", path=source, remedy=remedy)
            return int(found)

        self.start: int = saved("decoder_start_token_id")
        self._no_times = token("notimestamps", saved("no_timestamps_token_id"))
        self.no_speech = self._no_times - 1
        self._languages: list[int] = []
        if not saved("is_multilingual", config.vocab_size != ENGLISH_ONLY_TOKENS):
            return
        language, task = saved("language"), saved("task")
        forced = {} if language or task else dict(saved("forced_decoder_ids", ()))
        forced = {place: told for place, told in forced.items() if told != self._no_times}
        task = task or "transcribe"
        self._task = token(task, forced.get(2) or saved("task_to_id", {}).get(task))
        marks = (f"<|{code}|>" for code in LANGUAGES)
        known = saved("lang_to_id") or {m: vocabulary[m] for m in marks if m in vocabulary}
        if language:
            name = str(language).lower().strip("<|>")
            code = TO_LANGUAGE_CODE.get(name, name)
            self._languages = [token(code, known.get(f"<|{code}|>"))]
        else:
            self._languages = [forced[1]] if forced.get(1) else list(known.values())

    def tokens(self, first: Any) -> list[int]:
        """`first` is the network's distribution over the token after the start."""
        if not self._languages:
            return [self.start, self._no_times]
        language = max(self._languages, key=lambda token: float(first[token]))
        return [self.start, language, self._task, self._no_times]
