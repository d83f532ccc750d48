"""From a recipe's [[models]] tables to the rows of its comparison."""

from collections.abc import Container
from dataclasses import replace
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from asrlm.core.errors import AsrlmError, choose, install_command, list_some, quote
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.options.ngrams import UnitOptions
from asrlm.core.options.text import TextOptions
from asrlm.experiment.derived import HmmPlan, NeuralPlan, mixture_row, of_pieces, pruned_rows
from asrlm.experiment.plan import GivenModel, ModelPlan, OwnText, RowPlan
from asrlm.experiment.recipe.tables import ModelTable, Recipe, RecipeFiles, listed
from asrlm.experiment.row_plans import (
    amount_of_text,
    given_rows,
    is_model_name,
    ngram_rows,
    repeated,
)
from asrlm.formats.models.pretrained import is_hub_name
from asrlm.formats.models.tokenizers import file_of
from asrlm.models.hmm.training import ITERATIONS
from asrlm.models.loading import split_unit
from asrlm.models.ngram.training import TrainingData

UNIT_KEYS = ("unit", "tokenizer")


def plan_rows(recipe: Recipe, files: RecipeFiles) -> list[RowPlan]:
    """An optional row that cannot be had is left out, and so is what is made of it. Only a
    combination goes on, with its other parts, at the end and unless a row has just those."""
    _check_repeats(recipe)
    rows: list[RowPlan] = []
    left_out: set[str] = set()
    remains: list[RowPlan] = []
    for table in recipe.models:
        parts = {*listed(table.mix or []), table.prune, *(table.combine or ())}
        if whole := [row.name for row in rows if row.deciding.given() and row.name in parts]:
            cause = f"{quote(whole[0])} recombines or has `mbr`, so it is no part of another row"
            raise AsrlmError(cause, remedy="Name its models, and give those keys to the last row.")
        own_files = RecipeFiles(files.root, files.found) if table.optional else files
        planned = _rows_of(table, rows, recipe, own_files)
        repeats = recipe.repeats if table.repeats is None else table.repeats
        if repeats is not None and table.words is not None:
            planned = repeated(planned, repeats, recipe.seed)
        rows += planned
        lack = _lack(table, own_files) if table.optional else None
        if lack or parts & left_out:
            left_out |= {row.name for row in planned}
        if lack:
            note(f"going on without {list_some(row.name for row in planned)}: {lack}")
        elif table.combine and parts & left_out:
            remains += _what_remains(table, rows, left_out)
    rows = [row for row in rows if row.name not in left_out]
    for row in remains:
        if not any((row.models, row.deciding) == (r.models, r.deciding) for r in rows):
            rows.append(row)
    return rows


def _check_repeats(recipe: Recipe) -> None:
    whole = [table for table in recipe.models if table.words is None]
    unused = recipe.repeats is not None and len(whole) == len(recipe.models)
    if unused or any(table.repeats is not None for table in whole):
        remedy = "Say in the [[models]] table how many words each random sample has."
        raise AsrlmError("`repeats` needs `words`", remedy=remedy)


def _lack(table: ModelTable, files: RecipeFiles) -> str | None:
    if files.missing:
        supply = table.data.supply.split() if table.data else []
        return " ".join([f"there is no {files.missing[0].path}.", *supply])
    needs_extra = table.neural or any(map(is_hub_name, listed(table.lm or [])))
    if needs_extra and not (find_spec("torch") and find_spec("transformers")):
        return f"it needs the extra `neural`: {install_command('neural')}"
    if table.tokenizer and not (find_spec("tokenizers") and find_spec("sentencepiece")):
        return f"it needs the extra `subwords`: {install_command('subwords')}"
    return None


def _what_remains(
    table: ModelTable, rows: list[RowPlan], left_out: Container[str]
) -> list[RowPlan]:
    """The combination of the models that are left, if any are."""
    kept = [row for row in rows if row.name not in left_out]
    gone = [plan for row in rows[:-1] if row.name in left_out for plan in row.models]
    named = {id(plan): row.name for row in reversed(kept) for plan in row.models}
    models = tuple(plan for plan in rows[-1].models if id(plan) in named or plan not in gone)
    names = [named.get(id(plan)) or _own_name(plan) for plan in models]
    return [_combined_row(names, models, table)] if models else []


def _own_name(plan: ModelPlan) -> str:
    assert isinstance(plan, GivenModel)
    return given_rows([plan.source])[0].name


def _combined_row(names: list[str], models: tuple[ModelPlan, ...], table: ModelTable) -> RowPlan:
    deciding = Deciding.within(table)
    name = " + ".join(names) + ", recombined" * deciding.recombine + ", MBR" * deciding.mbr
    return RowPlan(name, models, deciding)


def _rows_of(
    table: ModelTable, earlier: list[RowPlan], recipe: Recipe, files: RecipeFiles
) -> list[RowPlan]:
    given = {key for key, v in vars(table).items() if v is not False and v not in (None, [])}
    given -= {"name", "optional", "repeats"}
    sizes = [None] if table.words is None else listed(table.words)
    trained = given - {"data"}
    if table.smoothing and "order" in given and trained <= {"smoothing", "order", "words"}:
        rows = ngram_rows(listed(table.smoothing), listed(table.order or 0), sizes)
    elif table.smoothing and "order" in given and trained <= {"smoothing", "order", *UNIT_KEYS}:
        units = UnitOptions(unit=table.unit or "word", tokenizer=_tokenizer(table.tokenizer, files))
        rows = ngram_rows(listed(table.smoothing), listed(table.order or 0))
        rows = [of_pieces(row, units) for row in rows] if units.cuts_words else rows
    elif "hmm" in given and trained <= {"hmm", "iterations", "words"}:
        rounds, seed = ITERATIONS if table.iterations is None else table.iterations, recipe.seed
        rows = [
            RowPlan(f"{n}-state HMM{amount_of_text(words)}", (HmmPlan(n, rounds, seed, words),))
            for words, n in product(sizes, listed(table.hmm or 0))
        ]
    elif table.neural and trained <= {"neural", "device"}:
        network = NeuralPlan(table.neural, table.device or "cpu")
        rows = [RowPlan(f"{table.neural.unit} {table.neural.architecture}", (network,))]
    elif table.lm and given == {"lm"}:
        rows = given_rows([_source(lm, files) for lm in listed(table.lm)])
    elif table.combine and given <= {"combine", *vars(Deciding())}:
        parts = [_models_named(name, earlier, files) for name in table.combine]
        rows = [_combined_row(table.combine, sum(parts, ()), table)]
    elif table.mix and given <= {"mix", "cache", "tune_on"}:
        text = _tuning_text(table.tune_on, recipe, files)
        rows = [mixture_row(listed(table.mix), earlier, table.cache, text)]
    elif table.prune and "size" in given and given <= {"prune", "size", "by"}:
        rows = pruned_rows(table.prune, earlier, listed(table.size or 0), table.by or "entropy")
    else:
        raise AsrlmError(
            f"a [[models]] table cannot be made of {list_some(sorted(given)) or 'no keys'}",
            remedy="Give smoothing and order (and data, and words and repeats or else unit or "
            "tokenizer), or hmm (and iterations, words, repeats, data), or neural (and device, "
            "data), or lm, or combine (and recombine, mbr), or mix (and cache, tune_on), or prune "
            "and size (and by).",
        )
    if table.data is not None:
        data = files.training_data(table.data)
        if data is None:
            cause = f"the data of {quote(table.name or rows[0].name)} has no text"
            raise AsrlmError(cause, remedy="Give it `train`.")
        rows = [replace(row, models=(OwnText(row.models[0], data),)) for row in rows]
    if table.name is None:
        return rows
    if len(rows) == 1:
        return [replace(rows[0], name=table.name)]
    return [replace(row, name=f"{table.name} {row.name}") for row in rows]


def _source(name: str, files: RecipeFiles) -> str | Path:
    if is_model_name(name):
        return name
    file, units = split_unit(name)
    if units.tokenizer:
        return Path(f"{files.find(file)}:tokenizer={_tokenizer(str(units.tokenizer), files)}")
    return Path(f"{files.find(file)}{name.removeprefix(str(file))}")


def _tokenizer(name: str | None, files: RecipeFiles) -> str | Path | None:
    return name if name is None or is_hub_name(name) else file_of(files.find(name))


def _models_named(name: str, earlier: list[RowPlan], files: RecipeFiles) -> tuple[ModelPlan, ...]:
    """Those of an earlier row, or else a model that needs no row of its own."""
    by_name = {row.name: row.models for row in earlier}
    if name in by_name:
        return by_name[name]
    if is_model_name(name) or (files.root / Path(split_unit(name)[0]).expanduser()).exists():
        return (GivenModel(_source(name, files)),)
    return by_name[choose(name, by_name, "earlier model")]


def _tuning_text(name: str | None, recipe: Recipe, files: RecipeFiles) -> TrainingData | None:
    if (text := files.find_optional(name)) is None:
        return None
    tests = [(files.root / table.test_ref).resolve() for table in recipe.conditions.values()]
    if text.resolve() in tests:
        remedy = "Give held-out text, or leave tune_on out to tune on the dev references."
        raise AsrlmError("tune_on names the test references", remedy=remedy)
    return TrainingData(train=text, **vars(TextOptions.within(recipe.data)))
