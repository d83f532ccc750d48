"""NeMo's token text, in which piece i of a tokeniser is the character chr(i + 100).

Two of those characters are spaces to Unicode, so only ASCII spaces part its pieces.
"""

import re
from collections.abc import Iterator

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.files import TextBlock, read_blocks

SAMPLED_CHARACTERS = 10_000
NO_TEXT = re.compile("[\x7f-\xa0]")  # pieces 27 to 60, which are among the commonest
LONGER_WORD = re.compile(r"[^ \n]{2}")


def is_token_text(text: str) -> bool:
    sample = text[:SAMPLED_CHARACTERS]
    return not LONGER_WORD.search(sample) and bool(NO_TEXT.search(sample))


def refuse_token_text(block: TextBlock, path: StrPath | None) -> None:
    if is_token_text(block.text):
        raise AsrlmError(
            "this is NeMo's token text, with a character for each subword",
            path=path,
            remedy="Give plain text. `asrlm train` also takes this, with its --tokenizer.",
        )


def read_token_text(path: StrPath, encoding: str) -> Iterator[Corpus]:
    for block in read_blocks(path, encoding=encoding):
        rows = ([*line.replace(" ", "")] for line in block.text.split("\n"))
        yield Corpus.of_rows(list(filter(None, rows)))
