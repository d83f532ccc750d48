"""Every name that users' programs can rely on. `python -m tests.surface` adds new ones to the pin.

The pin has a line for each subject: `subject: name name ...`.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import typer

import asrlm
from asrlm.cli.main import application, main
from asrlm.experiment.recipe import tables
from asrlm.formats import lattices, nbest, transcripts
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.smoothing import SMOOTHERS
from tests.stored.formulas import STORED

PIN = STORED / "surface.txt"

# Of these classes, only these members are public. Of the others, the fields are.
MEMBERS = {
    "AsrlmError": "cause path line remedy",
    "HmmModel": "transitions emissions tag save score start advance finish distribution",
    "LanguageModel": "vocabulary score start advance finish distribution",
    "NBestLists": "",
    "NgramModel": "order ngram_counts save score start advance finish distribution",
    "PieceModel": "unit order ngram_counts save score",
    "Scorer": "score",
    "SearchSpace": "first_pass",
    "Transcripts": "keys values items",
    "Vocabulary": "__init__ id",
    "smoothing": " ".join(asrlm.smoothing.__all__),
}
SETS = "--dev lists.jsonl --dev-ref reference.txt --test lists.jsonl --test-ref reference.txt"
WEIGHED = "--lm bigram.asrlm --weights weights.json --ref reference.txt"
JSON_COMMANDS = {
    "compare": f"--lm bigram.asrlm {SETS}",
    "decode": "emissions --nbest 2 --ref spoken.txt",
    "explain": f"lists.jsonl {WEIGHED}",
    "grammar check": "g.pcfg --good text.txt --bad text.txt",
    "grammar compile": "g.pcfg -o g.fst",
    "grammar generate": "g.pcfg",
    "grammar parse": "g.pcfg text.txt",
    "grammar train": "g.pcfg text.txt -o new.pcfg",
    "mix": "bigram.asrlm tagger.hmm --tune-on text.txt -o new.toml",
    "perplexity": "text.txt --lm bigram.asrlm --per-word",
    "predict": "red --lm bigram.asrlm",
    "prepare": "text.txt -o new.txt",
    "prune": "bigram.asrlm --size 6 -o new.arpa",
    "recipes": "",
    "recipes demo/smoothing": "",
    "rescore": f"lists.jsonl {WEIGHED} --show u1",
    "select": "text.txt --like domain.txt --words 2 -o new.txt",
    "stats lists.jsonl": "--ref reference.txt",
    "stats text.txt": "--test text.txt",
    "train": "text.txt -o new.arpa",
    "train --hmm 2": "text.txt --iterations 1 -o new.hmm",
    "trellis": "red fox --lm tagger.hmm",
    "tune": "lists.jsonl --lm bigram.asrlm --ref reference.txt",
    "wer": "reference.txt heard.txt --cer --by utterance --confusions 1 --show-alignment",
    "wer --interval": "reference.txt heard.txt",
    "wer reference.txt heard.txt heard.txt": "",
    "why": "red fox --train text.txt",
}
FILES = {
    "text.txt": "red fox\n",
    "domain.txt": "red fox\n" * 3,
    "spoken.txt": "a/1 red fox\n",
    "heard.txt": "u1 red box\n",
    "g.pcfg": "S -> 'red' 'fox' [1.0]\n",
}


def parameters(function):
    """With their places. A new one must have a default, so `needs` cannot change."""
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"needs({','.join(p.name for p in given if p.default is p.empty)})"
    for place, p in enumerate(given):
        yield p.name if p.kind is p.KEYWORD_ONLY else f"{place}.{p.name}"


def fields(kind):
    if not dataclasses.is_dataclass(kind):
        return [f"{place}.{name}" for place, name in enumerate(kind._fields)]
    return [f.name for f in dataclasses.fields(kind) if f.repr and not f.name.startswith("_")]


def python_names():
    yield "asrlm", asrlm.__all__
    for name in asrlm.__all__:
        value = getattr(asrlm, name)
        if inspect.isfunction(value):
            yield f"asrlm.{name}", parameters(value)
        elif name not in MEMBERS:
            yield f"asrlm.{name}", fields(value)
        else:
            owner = value("") if value is asrlm.AsrlmError else value
            yield f"asrlm.{name}", [m for m in MEMBERS[name].split() if hasattr(owner, m)]
            for member in MEMBERS[name].split():
                if inspect.isfunction(method := getattr(value, member, None)):
                    yield f"asrlm.{name}.{member}", parameters(method)
    yield "asrlm.Rescoring.ranking", parameters(asrlm.Rescoring.ranking)


def commands(command=None, name="asrlm"):
    command = command or typer.main.get_command(application())
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def flags():
    for name, command in commands():
        options = [p for p in command.params if p.param_type_name == "option"]
        arguments = [p for p in command.params if p not in options]
        needed = [p.opts[-1] for p in options if p.required]
        needed.insert(0, str(sum(p.required for p in arguments)))
        names = [flag for p in options for flag in p.opts]
        yield f"command {name}", [f"needs({','.join(needed)})", *names]


def named_choices():
    for table in (tables.Recipe, tables.DataTable, tables.ModelTable, tables.ConditionTable):
        yield f"recipe keys of {table.__name__}", fields(table)
    yield "recipe keys of neural", fields(NeuralSettings)
    for name, method in SMOOTHERS.items():
        yield f"smoothing {name}", [name, *vars(method())]
    yield "formats of hypotheses", [*nbest.FORMATS, *lattices.READERS]
    yield "formats of transcripts", transcripts.FORMATS


def key_paths(value, path=""):
    """Such as `rows.weights.word_bonus`. A list's items stand in its place."""
    if isinstance(value, dict):
        inner = (key_paths(item, f"{path}{key}.") for key, item in value.items())
        return {f"{path}{key}" for key in value}.union(*inner)
    return (
        set().union(*(key_paths(item, path) for item in value))
        if isinstance(value, list)
        else set()
    )


def json_keys():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(STORED, ".", dirs_exist_ok=True)
        for name, text in FILES.items():
            Path(name).write_text(text)
        for command, arguments in JSON_COMMANDS.items():
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main(f"{command} {arguments} --json".split())
            keys = key_paths(json.loads(out.getvalue() or "{}"))
            yield f"JSON of {command}", [key.replace(" ", "_") for key in keys]


def current():
    parts = (python_names(), flags(), named_choices(), json_keys())
    return {(subject, name) for part in parts for subject, names in part for name in names}


def pinned():
    lines = (line.split(": ") for line in PIN.read_text(encoding="utf-8").splitlines())
    # A default, after `=`, is not promised.
    return {(s, name.partition("=")[0]) for s, names in lines for name in names.split()}


if __name__ == "__main__":
    by_subject = defaultdict(list)
    for subject, name in sorted(pinned() | current()):
        by_subject[subject].append(name)
    PIN.write_text("".join(f"{s}: {' '.join(names)}\n" for s, names in by_subject.items()), "utf-8")
