"""Sound in, a network's output out. A new architecture is a `Recogniser` and a line here."""

from functools import cached_property
from typing import Any

from asrlm.core.compute.devices import PRECISIONS
from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.formats.models.pretrained import is_pretrained, load_part, split_settings
from asrlm.recognisers.base import Recogniser
from asrlm.recognisers.ctc import CtcNetwork
from asrlm.recognisers.transducer import Transducer
from asrlm.recognisers.whisper import Whisper

DEFAULT_NETWORK = "hf:facebook/wav2vec2-base-960h"
ARCHITECTURES: dict[str, type[Recogniser]] = {
    "CTC, such as wav2vec2": CtcNetwork,
    "a transducer (Parakeet TDT or RNN-T)": Transducer,
    "Whisper": Whisper,
}


class AcousticModel:
    """A network by name. Its architecture is known before its weights are loaded."""

    def __init__(self, source: StrPath | None) -> None:
        self._source, settings = split_settings(source or DEFAULT_NETWORK, ["precision"])
        self._precision = choose(settings.get("precision", "auto"), PRECISIONS, "precision")
        if not is_pretrained(self._source):
            remedy = "Give hf:NAME for a model on the Hugging Face hub, or a folder with one."
            raise AsrlmError("not an acoustic model", path=source, remedy=remedy)

    @cached_property
    def config(self) -> Any:
        return load_part("AutoConfig", self._source, extra="audio")

    @cached_property
    def architecture(self) -> type[Recogniser]:
        for architecture in ARCHITECTURES.values():
            if architecture.fits(self.config):
                return architecture
        cause = f"asrlm has no search for the architecture {quote(self.config.model_type)}"
        remedy = f"Choose a model of one of these: {'; '.join(ARCHITECTURES)}."
        raise AsrlmError(cause, path=self._source, remedy=remedy)

    @cached_property
    def recogniser(self) -> Recogniser:
        return self.architecture(self._source, self._precision)
