"""`--plugin`, which every command gets that can name a model or a smoother."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from asrlm.core.errors import AsrlmError
from asrlm.core.options import with_context

NAMING_PARAMETERS = {"lm", "model", "models", "smoothing", "recipe"}
HELP = "Run this file, so that py:NAME:key=value can name a model or smoother in it."
Plugins = Annotated[list[Path] | None, Option(metavar="FILE.py", help=HELP)]


def taking_plugins(command: Callable[..., None]) -> Callable[..., None]:
    if NAMING_PARAMETERS.isdisjoint(inspect.signature(command).parameters):
        return command
    return with_context(command, "plugin", Plugins, _running)


@contextmanager
def _running(files: Sequence[Path], options: dict[str, Any]) -> Iterator[None]:
    """An exception in a plugin is shown as Python would show it, from the plugin's frame on."""
    from asrlm.formats.files.targets import is_same_file
    from asrlm.formats.plugins import using_plugins

    if (out := options.get("out")) and any(is_same_file(out, file) for file in files):
        raise AsrlmError("the output would replace a plugin", path=out, remedy="Name another file.")
    own = {str(file.resolve()) for file in files}
    try:
        with using_plugins(files):
            yield
    except AsrlmError:
        raise
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename not in own:
            frames = frames.tb_next
        if not frames and not (isinstance(error, SyntaxError) and error.filename in own):
            raise
        traceback.print_exception(type(error), error, frames)
        sys.exit(1)
