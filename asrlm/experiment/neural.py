"""The plan for a network that a recipe trains."""

from dataclasses import dataclass

from asrlm.core.models.interfaces import Scorer
from asrlm.experiment.cache import Fingerprints
from asrlm.experiment.plan import RowPlan, Workshop
from asrlm.formats.listing import list_text
from asrlm.models.neural.loading import load_neural, train_neural
from asrlm.models.neural.settings import NeuralSettings


@dataclass(frozen=True)
class NeuralPlan:
    """Training is long, so the model and its checkpoints are kept in the output folder."""

    settings: NeuralSettings
    device: str

    def inputs(self, workshop: Workshop) -> object:
        return self, workshop.data

    def build(self, workshop: Workshop) -> Scorer:
        data = workshop.data
        listing = list_text(data.train, data.held_out)
        key, file = Fingerprints(listing).key(self.inputs(workshop)), None
        if workshop.out is not None and key is not None:
            name = f"{self.settings.unit}-{self.settings.architecture}-{key[:12]}.safetensors"
            file = workshop.out / "models" / name
            if file.exists():
                return load_neural(file)
        return train_neural(data, self.settings, device=self.device, out=file).model


def neural_row(settings: NeuralSettings, device: str | None) -> RowPlan:
    name = f"{settings.unit} {settings.architecture}"
    return RowPlan(name, (NeuralPlan(settings, device or "cpu"),))
