"""What every architecture of acoustic model offers."""

from abc import ABC, abstractmethod
from typing import Any

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import StrPath, import_extra
from asrlm.formats.models.pretrained import load_network, load_part


class Recogniser(ABC):
    """A pretrained network. It turns sound into what its search needs, and searches nothing."""

    loader: str  # the class of transformers that loads it
    may_lack: tuple[str, ...] = ()  # weights that serve only in training

    def __init__(self, source: StrPath) -> None:
        self.source, self.torch = source, import_extra("torch", extra="audio")
        self.network = load_network(self.loader, source, extra="audio", may_lack=self.may_lack)
        self.extractor = load_part("AutoFeatureExtractor", source, extra="audio")
        self.tokenizer = load_part("AutoTokenizer", source, extra="audio")
        self.rate: int = self.extractor.sampling_rate

    @staticmethod
    @abstractmethod
    def fits(config: Any) -> bool:
        """Whether a model with this configuration has this architecture."""

    @abstractmethod
    def hear(self, samples: Floats) -> Any:
        """The network's output for one window of sound, sampled at `rate`."""
