"""Training a grammar."""

from typing import Any

from asrlm.core.errors import StrPath
from asrlm.core.models.interfaces import LanguageModel
from asrlm.formats.files import UTF8, check_output
from asrlm.formats.grammars import imported_files, read_grammar, write_grammar
from asrlm.formats.listing import text_files
from asrlm.formats.sources import TextSource, as_training_source, open_text
from asrlm.models.grammar import training
from asrlm.models.grammar.model import GrammarModel


def train_grammar(
    grammar: StrPath,
    text: TextSource,
    *,
    out: StrPath | None = None,
    iterations: int = 20,
    seed: int = 0,
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> LanguageModel[Any]:
    """The grammar of a file, with the rules' probabilities that inside-outside EM finds."""
    text = as_training_source(text)
    inputs = [grammar, *imported_files(grammar, encoding), *text_files(text)]
    check_output(out, inputs=inputs, suffixes=(".cfg", ".pcfg"))
    sentences = map(str.split, open_text(text, keyed=keyed, encoding=encoding))
    start = read_grammar(grammar, encoding=encoding)
    trained = training.train_grammar(start, sentences, iterations=iterations, seed=seed).grammar
    if out is not None:
        write_grammar(out, trained)
    return GrammarModel(trained)
