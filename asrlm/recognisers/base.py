"""What every architecture of acoustic model offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from asrlm.core.compute.arrays import Floats
from asrlm.core.compute.devices import best_device, has_fast_bfloat16
from asrlm.core.errors import StrPath, import_extra
from asrlm.formats.audio import Sound
from asrlm.formats.models.pretrained import digest_network, load_network, load_part
from asrlm.recognisers.windows import Window

LARGE = 50_000_000  # weights. A smaller network is quick in float32, and has less margin for error
BATCH_SECONDS = {"cpu": 40, "cuda": 640}  # of sound with its padding


class Piece(NamedTuple):
    """What a network made of a stretch of a recording."""

    start: float  # in seconds
    stop: float
    output: Any  # a tensor with a row for each frame; None for silence


class Recogniser(ABC):
    """A pretrained network. It turns sound into what its search needs, and searches nothing."""

    loader: str  # the class of transformers that loads it
    may_lack: tuple[str, ...] = ()  # weights that serve only in training
    suffix: str  # of the file that keeps an utterance's output
    shortest = 0  # samples; fewer hold no word

    def __init__(self, source: StrPath, precision: str = "auto") -> None:
        self.source, self.torch = source, import_extra("torch", extra="audio")
        network = load_network(self.loader, source, extra="audio", may_lack=self.may_lack)
        self.digest, self.device = digest_network(network), best_device()
        # bfloat16 would keep only 8 bits of each sample, so it is for networks that take spectra.
        gains = network.num_parameters() >= LARGE and network.main_input_name == "input_features"
        if precision == "auto" and gains and has_fast_bfloat16(self.device):
            precision = "bfloat16"
        if precision == "bfloat16":
            self.digest += "-bfloat16"
            for weights in network.parameters():  # not the buffers, which hold frequencies
                weights.data = weights.data.bfloat16()
            for module in network.modules():
                if isinstance(module, self.torch.nn.BatchNorm1d):
                    module.float()
        # With channels last, the convolutions that shorten a spectrum take a third of the time.
        self.network = network.to(self.device, memory_format=self.torch.channels_last)
        self.extractor = load_part("AutoFeatureExtractor", source, extra="audio")
        self.tokenizer = load_part("AutoTokenizer", source, extra="audio")
        self.rate: int = self.extractor.sampling_rate
        self.batch_seconds = BATCH_SECONDS[self.device.type]

    @staticmethod
    @abstractmethod
    def fits(config: Any) -> bool:
        """Whether a model with this configuration has this architecture."""

    @abstractmethod
    def windows(self, sound: Sound) -> Iterator[Window]: ...

    @abstractmethod
    def hear(self, batch: Sequence[Floats]) -> list[Any]:
        """The network's output for each window of sound, sampled at `rate`."""

    def piece(self, window: Window, output: Any) -> Piece:
        """The part of a window's output that it answers for."""
        return Piece(window.offset + window.start, window.offset + window.stop, output)

    @abstractmethod
    def write(self, path: Path, pieces: Sequence[Piece]) -> None: ...

    def inputs(self, batch: Sequence[Floats]) -> Any:
        inputs = self.extractor(list(batch), sampling_rate=self.rate, return_tensors="pt")
        return inputs.to(self.device, self.network.dtype)
