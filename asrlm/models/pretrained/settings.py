"""How a pretrained model is named: `hf:NAME`, then any settings after colons."""

import re
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.formats.models.pretrained import is_hub_name

_LAST_SETTING = re.compile(r"(hf:.*):\s*(\w+)\s*=\s*([^:]*?)\s*")


@dataclass(frozen=True, kw_only=True)
class Settings:
    context: int = 0  # how many tokens of the earlier text the model sees
    text: str = "written"
    precision: str = "auto"

    def __post_init__(self) -> None:
        choose(self.text, ("written", "as-is"), "form of text")
        choose(self.precision, ("auto", "float32", "bfloat16"), "precision")


def split_settings(source: StrPath) -> tuple[StrPath, Settings]:
    """`hf:gpt2:context=64` is `hf:gpt2` with that setting."""
    given: dict[str, str] = {}
    while is_hub_name(source) and (match := _LAST_SETTING.fullmatch(str(source))):
        source, key, value = match.groups()
        given.setdefault(choose(key, vars(Settings()), "setting"), value)
    context = given.pop("context", "0")
    if not context.isdecimal():
        cause = f"the context {quote(context)} is not a number of tokens"
        raise AsrlmError(cause, remedy="Write it like hf:NAME:context=64.")
    return source, Settings(context=int(context), **given)
