"""Raw prose, subtitles and transcripts, as passages that no sentence runs out of."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from asrlm.core.errors import StrPath, quote
from asrlm.core.notes import note
from asrlm.core.sentences.raw_output import SPECIAL_TOKEN
from asrlm.formats.files import UTF8, read_blocks, read_first_lines
from asrlm.formats.ids import all_ids, is_id
from asrlm.formats.text.sentences import read_sentences, transcript_format
from asrlm.formats.transcripts import folders, long_form
from asrlm.text.markup import without_markup, without_sounds

BATCH = 1 << 20  # characters; markup is found within a batch
BLANK_LINE = re.compile(r"\n\s*\n")
ID_SHAPE = re.compile(r"[^\W_][\w./:#@-]*\w")


def read_passages(
    path: StrPath, *, keyed: bool | None = None, encoding: str = UTF8
) -> Iterator[str]:
    """Paragraphs, utterances or whole recordings, without markup. Lines and cues stay lines."""
    name = transcript_format(path, keyed, encoding)
    if name == "folder":
        for file in folders.named_files(path).values():
            yield from read_passages(file, keyed=keyed, encoding=encoding)
    elif name in long_form.KINDS:
        said = (SPECIAL_TOKEN.sub(" ", text) for _, text in long_form.KINDS[name](path, encoding))
        lines = (without_sounds(text).strip() for text in said)
        yield "\n".join(filter(None, lines))
    elif name or (_has_ids(Path(path), encoding) if keyed is None else keyed):
        for block in read_sentences(path, keyed=keyed if name else True, encoding=encoding):
            yield from map(without_sounds, block.texts)
    else:
        yield from paragraphs(block.text for block in read_blocks(path, encoding=encoding))


def paragraphs(blocks: Iterable[str]) -> Iterator[str]:
    """Of text in blocks of whole lines. A block is cut at a blank line, else at a full stop."""
    rest = ""
    for block in (SPECIAL_TOKEN.sub(" ", block) for block in blocks):
        if len(rest) + len(block) < BATCH:
            rest += block
            continue
        cut = next((at + 2 for end in ("\n\n", ".\n") if (at := block.rfind(end)) >= 0), None)
        yield from BLANK_LINE.split(without_markup(rest + block[:cut]))
        rest = block[cut:] if cut else ""
    yield from BLANK_LINE.split(without_markup(rest))


def _has_ids(path: Path, encoding: str) -> bool:
    """Prose is expected, and may start with `Q3` or `COVID-19`."""
    lines = read_first_lines(path, encoding=encoding).splitlines()
    firsts = [line.split()[0] for line in lines]
    if len(lines) == 1 and lines[0].endswith((".", "!", "?")):
        return False
    if not all_ids(firsts, lambda word: is_id(word) and ID_SHAPE.fullmatch(word)):
        return False
    note(f"{path}: first words such as {quote(firsts[0])} are taken for ids; --no-keyed keeps them")
    return True
