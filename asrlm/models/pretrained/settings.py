"""How a pretrained model is named: `hf:NAME`, then any settings after colons."""

from dataclasses import dataclass

from asrlm.core.compute.devices import PRECISIONS
from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.formats.models import pretrained


@dataclass(frozen=True, kw_only=True)
class Settings:
    context: int = 0  # how many tokens of the earlier text the model sees
    text: str = "written"
    precision: str = "auto"

    def __post_init__(self) -> None:
        choose(self.text, ("written", "as-is"), "form of text")
        choose(self.precision, PRECISIONS, "precision")


def split_settings(source: StrPath) -> tuple[StrPath, Settings]:
    source, given = pretrained.split_settings(source, vars(Settings()))
    context = given.pop("context", "0")
    if not context.isdecimal():
        cause = f"the context {quote(context)} is not a number of tokens"
        raise AsrlmError(cause, remedy="Write it like hf:NAME:context=64.")
    return source, Settings(context=int(context), **given)
