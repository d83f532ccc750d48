"""How `--help` is laid out. It is plain text, since Rich's takes twice as long to start."""

import inspect
import os
import sys
from contextlib import nullcontext, redirect_stdout
from itertools import chain
from typing import Any

from typer.core import TyperCommand, TyperGroup

SUMMARY_WIDTH = 200
OUTPUTS = ("out", "ctm", "cnf")
NOT_INPUTS = (*OUTPUTS, "blank")  # where `-` is not standard input


def _write_sections(formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)


class CommandsByTask(TyperGroup):
    """Lists each command under its `rich_help_panel`, which Typer does only with Rich."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        tasks: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            row = name.ljust(12), command.get_short_help_str(SUMMARY_WIDTH)
            tasks.setdefault(getattr(command, "rich_help_panel", ""), []).append(row)
        _write_sections(formatter, tasks)


class Command(TyperCommand):
    """Its docstring ends in an example, which stays on one line so that it can be pasted."""

    def invoke(self, ctx: Any) -> Any:
        from asrlm.formats.files.pipes import check_named_once, copying_to
        from asrlm.formats.files.targets import descriptor

        inputs = [value for name, value in ctx.params.items() if name not in NOT_INPUTS]
        values = chain.from_iterable(v if isinstance(v, list | tuple) else [v] for v in inputs)
        check_named_once(value for value in values if isinstance(value, str | os.PathLike))
        # A summary would become part of a file that is written to standard output.
        outputs = [descriptor(path) for name in OUTPUTS if (path := ctx.params.get(name))]
        is_taken = 1 in outputs and not ctx.params.get("as_json")
        summary = redirect_stdout(sys.stderr) if is_taken else nullcontext()
        with summary, copying_to(ctx.params.get("temp")):
            return super().invoke(ctx)

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        description, label, example = inspect.cleandoc(self.help or "").partition("Example:")
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(f"{description}\b\n{label} {' '.join(example.split())}")

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Under their `rich_help_panel`, which Typer does only with Rich."""
        panels: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if row := parameter.get_help_record(ctx):
                panel = getattr(parameter, "rich_help_panel", "") or plain
                panels.setdefault(panel, []).append(row)
        _write_sections(formatter, panels)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if any(option.name == "smoothing" for option in self.params):
            from asrlm.models.ngram.smoothing import SMOOTHERS  # and NumPy, so only when asked

            with formatter.section("Smoothing methods"):
                formatter.write_text("\n".join(["\b", *SMOOTHERS]))
