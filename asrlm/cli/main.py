"""The `asrlm` command."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Container
from typing import Annotated

import typer

import asrlm
from asrlm.cli import decode, grammar, wer
from asrlm.cli.combine import combine
from asrlm.cli.console import printing, reporting, tell
from asrlm.cli.deriving import mix, prune
from asrlm.cli.experiments import compare, demo, fetch, recipes, run
from asrlm.cli.help import Command, CommandsByTask
from asrlm.cli.inspection import perplexity, predict, stats
from asrlm.cli.options import as_flag
from asrlm.cli.plugin import taking_plugins
from asrlm.cli.rescoring import convert, explain, rescore, tune
from asrlm.cli.select import select
from asrlm.cli.stopping import INTERRUPTED, stopping_on_signals
from asrlm.cli.training import prepare, train, train_neural
from asrlm.cli.working import trellis, why
from asrlm.core.errors import AsrlmError
from asrlm.core.options import with_keywords

COMMANDS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Run experiments": [demo, compare, run, recipes, fetch],
    "Make language models": [prepare, select, train, train_neural, mix, prune, grammar.app],
    "Use them in recognition": [tune, rescore, decode.decode, combine, convert],
    "Measure and inspect": [wer.wer, perplexity, predict, why, trellis, stats, explain],
}


def application(words: Container[str] | None = None) -> typer.Typer:
    """Flags are slow to make, so of the commands only those among these words get theirs."""
    app = typer.Typer(
        cls=CommandsByTask,
        callback=_top,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for task, commands in COMMANDS.items():
        for command in commands:
            if isinstance(command, typer.Typer):
                app.add_typer(command, rich_help_panel=task)
                continue
            name = command.__name__.replace("_", "-")
            is_named = words is None or name in words
            add = app.command(name, cls=Command, help=command.__doc__, rich_help_panel=task)
            add(taking_plugins(with_keywords(command, as_flag)) if is_named else lambda: None)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"asrlm {asrlm.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Rescore a speech recogniser's hypotheses with language models, and measure the gain.

    Start with `asrlm demo`. `asrlm COMMAND --help` has an example of each command.
    """


def _skip_last_collection() -> None:
    # Triton, which torch may import, would list all its objects as leaks.
    if "triton" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    """Bad input ends in one message and exit status 2."""
    # Our matrices are tiny, and idle BLAS threads would spin on the cores that the kernels need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage; looking for it slows the start and the exit.
    gc.set_threshold(200_000)
    atexit.register(_skip_last_collection)
    try:
        with stopping_on_signals(), printing(), reporting():
            app = application(sys.argv[1:] if arguments is None else arguments)
            app(arguments, prog_name="asrlm")
    except BrokenPipeError:  # as after `| head`, which has what it wanted
        sys.exit(1)
    except (AsrlmError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            tell("interrupted; no partial file is left, and finished stages are kept")
        raise
    except MemoryError:
        tell("error: out of memory. Use less data, a lower order or a larger machine.")
        sys.exit(2)
