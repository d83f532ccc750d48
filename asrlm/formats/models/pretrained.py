"""Models in the Hugging Face layout: `hf:NAME` on the hub, or a folder.

No code that comes with a model is run, and weights are read from safetensors alone, never pickle.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xxhash

from asrlm.core.errors import AsrlmError, StrPath, choose, import_extra, list_some

HUB_PREFIX = "hf:"
_LAST_SETTING = re.compile(r"(hf:.*):\s*(\w+)\s*=\s*([^:]*?)\s*")


def is_hub_name(source: object) -> bool:
    return isinstance(source, str) and source.startswith(HUB_PREFIX)


def is_pretrained(source: StrPath) -> bool:
    return is_hub_name(source) or (Path(source).is_dir() and Path(source, "config.json").is_file())


def split_settings(source: StrPath, keys: Collection[str]) -> tuple[StrPath, dict[str, str]]:
    """`hf:gpt2:context=64` is `hf:gpt2` with that setting."""
    given: dict[str, str] = {}
    while is_hub_name(source) and (match := _LAST_SETTING.fullmatch(str(source))):
        source, key, value = match.groups()
        given.setdefault(choose(key, keys, "setting"), value)
    return source, given


def short_name(source: StrPath) -> str:
    """Its name on the hub, or that of its folder, with no path."""
    folder = Path(str(source).removeprefix(HUB_PREFIX) if is_hub_name(source) else source)
    return folder.resolve().name if folder.is_dir() else str(source)


def load_part(kind: str, source: StrPath, *, extra: str, **options: Any) -> Any:
    """What a class of transformers, such as `AutoTokenizer`, loads from the source."""
    import_extra("torch", extra=extra)
    transformers = import_extra("transformers", extra=extra)
    name = str(source).removeprefix(HUB_PREFIX) if is_hub_name(source) else str(source)
    try:
        with _quiet(transformers.logging):
            return getattr(transformers, kind).from_pretrained(
                name, trust_remote_code=False, **options
            )
    except MemoryError:
        raise
    except Exception as error:  # the hub, the tokenisers and safetensors each have their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which asrlm never runs"
        raise AsrlmError(
            f"cannot load the model ({reason})",
            path=source,
            remedy="Check the name and the connection. The model needs safetensors weights and an "
            "architecture that transformers knows.",
        ) from error


def load_network(
    kind: str, source: StrPath, *, extra: str, may_lack: tuple[str, ...] = (), **options: Any
) -> Any:
    """A network in float32. Transformers would fill absent weights at random, so their absence
    is refused, unless their names end in one of `may_lack`."""
    options |= {"use_safetensors": True, "output_loading_info": True, "dtype": "float32"}
    network, report = load_part(kind, source, extra=extra, **options)
    if absent := sorted(name for name in report["missing_keys"] if not name.endswith(may_lack)):
        cause = f"the model has no weights for {list_some(absent, 3)}"
        remedy = "It was saved for another task. Choose one that was trained for this one."
        raise AsrlmError(cause, path=source, remedy=remedy)
    return network.eval()


def digest_network(network: Any) -> str:
    """Of the weights themselves, so that a network that was trained further is a new one."""
    settings = network.config.to_diff_dict()
    settings.pop("transformers_version", None)
    digest = xxhash.xxh3_128(repr(sorted(settings.items())).encode())
    for weights in network.parameters():
        digest.update(weights.detach().cpu().contiguous().numpy())
    return digest.hexdigest()


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
