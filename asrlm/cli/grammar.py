from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from asrlm.cli.console import print_result, to_json
from asrlm.cli.help import Command
from asrlm.cli.options import Encoding, Json, Keyed, Seed, Text, output
from asrlm.core import limits
from asrlm.core.display import printable

app = Typer(
    name="grammar",
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Check, parse with, sample, train or compile a grammar.\n\n"
    "Example: asrlm grammar check calls.pcfg",
)

GrammarFile = Annotated[
    Path, Argument(metavar="GRAMMAR", help="A CFG or PCFG in NLTK's notation, or JSGF.")
]

GRAMMAR_SUFFIXES = (".cfg", ".pcfg")


def _check_output(
    out: Path | None, suffixes: Collection[str], source: Path, encoding: str, *texts: Path | None
) -> None:
    from asrlm.formats.files import check_output
    from asrlm.formats.grammars import imported_files
    from asrlm.formats.listing import text_files

    if out is not None:
        inputs = [source, *imported_files(source, encoding), *text_files(*texts)]
        check_output(out, inputs=inputs, suffixes=suffixes)


@app.command(cls=Command)
def check(
    source: GrammarFile,
    good: Annotated[Path | None, Option(metavar="TEXT", help="Sentences it should accept.")] = None,
    bad: Annotated[Path | None, Option(metavar="TEXT", help="Sentences it should reject.")] = None,
    cnf: Annotated[
        Path | None, Option(metavar="FILE", help="Write its Chomsky normal form here.")
    ] = None,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Classify a grammar, and find its faults.

    Example: asrlm grammar check calls.pcfg --good yes.txt --bad no.txt
    """
    from asrlm.formats.grammars import read_grammar, write_grammar
    from asrlm.models.grammar.lexicon import read_parsable
    from asrlm.models.grammar.normal_form import chomsky_normal_form
    from asrlm.report.grammars import report_grammar

    _check_output(cnf, GRAMMAR_SUFFIXES, source, encoding, good, bad)
    grammar = read_grammar(source, encoding=encoding)
    samples = (read_parsable(p, keyed=keyed, encoding=encoding) if p else {} for p in (good, bad))
    report = report_grammar(grammar, *samples)
    if cnf:
        write_grammar(cnf, chomsky_normal_form(grammar))
    print_result(report, as_json)


@app.command(cls=Command)
def parse(
    source: GrammarFile,
    text: Text,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Count each sentence's parses, and draw the best.

    Example: asrlm grammar parse calls.pcfg sentences.txt
    """
    from asrlm.formats.grammars import read_grammar
    from asrlm.models.grammar.lexicon import read_parsable
    from asrlm.models.grammar.parser import Parser
    from asrlm.report.grammars import parse_text, parses_json

    grammar = read_grammar(source, encoding=encoding)
    parser, sentences = Parser(grammar), read_parsable(text, keyed=keyed, encoding=encoding)
    results = zip(sentences, sentences.values(), parser.parse_all(sentences.values()), strict=True)
    if as_json:
        print(parses_json(results))
        return
    weighted = grammar.is_probabilistic
    print("\n\n".join(parse_text(s, p, is_probabilistic=weighted) for _, s, p in results))


@app.command(cls=Command)
def generate(
    source: GrammarFile,
    count: Annotated[int, Option("-n", "--count", min=1, metavar="N", help="How many.")] = 10,
    seed: Seed = 0,
    max_words: Annotated[
        int, Option(min=1, metavar="N", help="Draw again when a sentence is longer.")
    ] = limits.PARSED_WORDS,
    out: Annotated[Path | None, output("TEXT", "Write to this file.")] = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Draw random sentences.

    Example: asrlm grammar generate calls.pcfg --count 1000 --seed 1 -o text.txt
    """
    from asrlm.formats.files import write_lines
    from asrlm.formats.grammars import read_grammar
    from asrlm.models.grammar.sampling import sample_text

    _check_output(out, [".txt"], source, encoding)
    grammar = read_grammar(source, encoding=encoding)
    sentences = sample_text(grammar, count, seed=seed, max_words=max_words)
    if out:
        write_lines(out, sentences)
        print(to_json({"files": [out]}) if as_json else f"{out}: {count:,} sentences")
    elif as_json:
        print(to_json({"sentences": list(sentences)}))
    else:
        for sentence in sentences:
            print(printable(sentence))


@app.command(cls=Command)
def train(
    source: GrammarFile,
    text: Text,
    out: Annotated[Path, output("PCFG", "The trained grammar.")],
    iterations: Annotated[int, Option(min=1, metavar="N", help="The most steps of EM.")] = 20,
    seed: Seed = 0,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Learn the rules' probabilities from text, by inside-outside EM.

    Example: asrlm grammar train calls.cfg text.txt -o calls.pcfg
    """
    from asrlm.formats.grammars import read_grammar, write_grammar
    from asrlm.models.grammar.lexicon import read_parsable
    from asrlm.models.grammar.training import train_grammar
    from asrlm.report.table import Table

    _check_output(out, GRAMMAR_SUFFIXES, source, encoding, text)
    grammar = read_grammar(source, encoding=encoding)
    sentences = map(str.split, read_parsable(text, keyed=keyed, encoding=encoding).values())
    result = train_grammar(grammar, sentences, iterations=iterations, seed=seed)
    write_grammar(out, result.grammar)
    if as_json:
        print(to_json(result))
        return
    rows = [(str(step), f"{value:,.4f}") for step, value in enumerate(result.log_likelihoods)]
    print(Table(["step", "ln P(text)"], rows, ()).as_text())
    print(f"{out}: trained on {result.sentences:,} sentences")


@app.command("compile", cls=Command)
def compile_(
    source: GrammarFile,
    out: Annotated[Path, output("FILE", "Graphviz if .dot or .gv, else OpenFst text.")],
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Write a grammar as a finite-state automaton.

    Example: asrlm grammar compile commands.gram -o commands.fst.txt
    """
    from asrlm.formats.grammars import read_grammar
    from asrlm.formats.grammars.automata import SUFFIXES, automaton_files, write_automaton
    from asrlm.models.grammar.finite_state import compile_automaton

    files = automaton_files(out)
    for file in files:
        _check_output(file, SUFFIXES, source, encoding)
    automaton = compile_automaton(read_grammar(source, encoding=encoding))
    write_automaton(out, automaton)
    states, arcs = automaton.states, len(automaton.labels)
    if as_json:
        print(to_json({"files": files, "states": states, "arcs": arcs}))
    else:
        print(f"{' and '.join(map(str, files))}: {states:,} states, {arcs:,} arcs")
