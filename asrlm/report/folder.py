"""The result folder: the page, its plots, the table as JSON, CSV, Markdown and LaTeX, each row's
transcripts and weights, and the recipe."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from itertools import chain
from pathlib import Path

from asrlm.formats.files import create, write_text
from asrlm.formats.files.structured import write_json
from asrlm.formats.transcripts.writers import write_transcripts
from asrlm.formats.weights import write_weights
from asrlm.report.comparison import Results, results_markdown
from asrlm.report.rows import Repeats, Row, System
from asrlm.report.tex import results_tex

RECIPE_FILE = "recipe.toml"
CSV_COLUMNS = (
    *("name", "smoothing", "order", "training_words", "perplexity_without_oov", "perplexity"),
    *("oov_rate", "shares_vocabulary", "lm_weights", "word_bonus", "oov_penalty", "column_weights"),
    *("dev_wer", "wer", "errors", "substitutions", "deletions", "insertions", "reference_words"),
    *("change", "change_low", "change_high", "p_value", "gap_closed", "bits_per_character"),
    "bonus_only_wer",
)
HOT_WORD_COLUMNS = ("listed_wer", "unlisted_wer", "no_list_wer", "wrong_lists_wer")
REPEAT_COLUMNS = tuple(
    f"{field.name}_{figure}" for field in fields(Repeats) for figure in ("mean", "sd")
)


def result_files(conditions: Collection[str], rows: Iterable[str], recipe: bool) -> Iterator[str]:
    """The names of all that `write_results` may write."""
    from asrlm.report.plots import PLOT_NAMES  # and matplotlib, so only for a run with a folder

    yield from ("results.json", "results.csv", "results.md", "results.tex", "report.html")
    yield from [RECIPE_FILE] * recipe
    stems = file_names(["first pass", "oracle", *rows])
    for place in places(conditions):
        yield from (f"{place}transcripts/{stem}.txt" for stem in stems)
        yield from (f"{place}weights/{stem}.json" for stem in stems[2:])
        yield from (f"{place}plots/{plot}.{kind}" for plot in PLOT_NAMES for kind in ("svg", "pdf"))


def places(conditions: Collection[str]) -> list[str]:
    """What the names of each condition's files start with."""
    return [f"{name}/" for name in file_names(conditions)] if len(conditions) > 1 else [""]


def write_results(folder: Path, results: Results, recipe: str | None = None) -> None:
    for name, comparison in zip(
        places(results.conditions), results.conditions.values(), strict=True
    ):
        place = folder / name
        systems = [comparison.first_pass, comparison.oracle, *comparison.rows]
        stems = file_names(system.name for system in systems)
        for stem, system in zip(stems, systems, strict=True):
            write_transcripts(place / "transcripts" / f"{stem}.txt", system.transcripts)
            if isinstance(system, Row):
                write_weights(place / "weights" / f"{stem}.json", system.weights)
    write_text(folder / "results.csv", results_csv(results))
    write_text(folder / "results.md", results_markdown(results))
    write_text(folder / "results.tex", results_tex(results))
    if recipe is not None:
        write_text(folder / RECIPE_FILE, recipe)
    write_json(folder / "results.json", results.record())
    write_report(folder, results)


def write_report(folder: Path, results: Results) -> None:
    # Only a run with a folder pays for importing matplotlib.
    from asrlm.report.page import results_page
    from asrlm.report.plots import draw_plots

    plots, several = {}, len(results.conditions) > 1
    for place, name in zip(places(results.conditions), results.conditions, strict=True):
        comparison = results.conditions[name]
        plots[name] = draw_plots(comparison, condition=name if several else "", note=results.note)
        for plot in chain.from_iterable(plots[name].values()):
            write_text(folder / place / "plots" / f"{plot.name}.svg", plot.svg)
            with create(folder / place / "plots" / f"{plot.name}.pdf") as file:
                file.write(plot.pdf)
    write_text(folder / "report.html", results_page(results, plots))


def results_csv(results: Results) -> str:
    text = io.StringIO()
    is_repeated = any(row.repeats for table in results.conditions.values() for row in table.rows)
    columns = [
        "condition",
        *CSV_COLUMNS,
        *REPEAT_COLUMNS * is_repeated,
        *HOT_WORD_COLUMNS * any(table.choice.listed for table in results.conditions.values()),
        *["note"] * bool(results.note),
    ]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for name, comparison in results.conditions.items():
        for system in (comparison.first_pass, *comparison.rows, comparison.oracle):
            cells = {"condition": name, "note": results.note, **_csv_cells(system)}
            cells["bonus_only_wer"] = comparison.bonus_only.wer
            writer.writerow({key: _as_text(value) for key, value in cells.items()})
    return text.getvalue()


def file_names(names: Iterable[str]) -> list[str]:
    """Names that are safe on any file system, and distinct even where case does not count."""
    stems: dict[str, None] = {}
    for name in names:
        stem = base = re.sub(r"[^\w.+]+", "-", name.lower()).strip("-.")[:60] or "unnamed"
        while stem in stems:
            stem = f"{base}-{len(stems)}" if stem == base else f"{stem}+"
        stems[stem] = None
    return list(stems)


def _csv_cells(system: System) -> dict[str, object]:
    cells: dict[str, object] = dict(vars(system))
    cells["change_low"], cells["change_high"] = system.change_interval or (None, None)
    if system.listed and system.unlisted:
        cells |= {"listed_wer": system.listed.wer, "unlisted_wer": system.unlisted.wer}
        cells |= vars(system.controls) if system.controls else {}
    if isinstance(system, Row) and system.repeats:
        for name, spread in vars(system.repeats).items():
            cells |= {f"{name}_mean": spread.mean, f"{name}_sd": spread.standard_deviation}
    if isinstance(system, Row):
        weights = system.weights
        first, *others = weights.lm_weights
        cells.update(vars(weights))
        cells["lm_weights"] = " ".join(map(str, weights.lm_weights)) if others else first
        cells["column_weights"] = " ".join(f"{n}={w}" for n, w in weights.column_weights.items())
    return cells


def _as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe stops it."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if risky else value
