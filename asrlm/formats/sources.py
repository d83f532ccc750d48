"""Text and transcripts as Python callers give them: paths, strings or objects."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeGuard

from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.transcripts import Transcripts, check_pairing
from asrlm.formats import nbest, transcripts
from asrlm.formats.files import STANDARD_INPUT, UTF8, TextBlock, check_exists
from asrlm.formats.mismatches import note_mismatches
from asrlm.formats.text import parse_sentences, read_sentences, without_markers
from asrlm.formats.transcripts.lines import without_padding

TextSource = StrPath | Iterable[StrPath] | Mapping[str, str]
TranscriptSource = StrPath | Sequence[str] | Mapping[str, str]

ONLY_TRANSCRIPTS = transcripts.FORMATS.keys() - nbest.FORMATS.keys()
_SUFFIX = r"\.(?i:txt|gz|bz2|xz|zst|trn|stm|ctm|jsonl?|[ct]sv|ref|hyp)"
_FILE_NAME = re.compile(rf"[^\s<]*/[^\s>]*|(\S+|[^/\n]*/.*){_SUFFIX}")


def is_path(source: object) -> TypeGuard[StrPath]:
    """A string is text, unless it names a file or looks like the name of one."""
    if isinstance(source, str):
        return bool(_FILE_NAME.fullmatch(source)) or os.path.isfile(source)  # noqa: PTH113
    return isinstance(source, os.PathLike)


def text_blocks(
    source: TextSource, *, keyed: bool = False, encoding: str = UTF8
) -> Iterator[Corpus]:
    """The sentences of files, of a string with one to a line, or of a list or mapping of them."""
    if isinstance(source, Mapping):
        source = Transcripts.of(source).texts
    if isinstance(source, Corpus):
        yield without_markers(source)
        return
    items = [source] if isinstance(source, str | os.PathLike) else list(source)
    # A list of strings is all files or all sentences, as its first item is.
    if items and is_path(items[0]):
        for path in items:
            if str(path) != STANDARD_INPUT:
                check_exists(path)
        for path in items:
            yield from _not_empty(read_sentences(path, keyed=keyed, encoding=encoding), path)
    else:
        text = "\n".join(map(str, items)) + "\n"
        yield from _not_empty([parse_sentences(TextBlock(1, text), None, keyed=keyed)], None)


def _not_empty(blocks: Iterable[Corpus], path: StrPath | None) -> Iterator[Corpus]:
    sentences = 0
    for block in blocks:
        sentences += len(block)
        yield block
    if not sentences:
        raise AsrlmError("there is no text", path=path, remedy="Give one sentence on each line.")


def open_text(source: TextSource, *, keyed: bool = False, encoding: str = UTF8) -> Corpus:
    return Corpus.join(text_blocks(source, keyed=keyed, encoding=encoding))


def open_transcripts(
    source: TranscriptSource, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """A file; a mapping from id to text; or one or several sentences, numbered from 1."""
    if isinstance(source, Transcripts):
        return source
    if isinstance(source, os.PathLike) or is_path(source):
        return transcripts.read_transcripts(source, format=format, encoding=encoding)
    items = [source] if isinstance(source, str) else source
    pairs = items.items() if isinstance(items, Mapping) else enumerate(items, 1)
    texts = {str(key): text for key, text in pairs}
    for key, text in texts.items():
        if not isinstance(text, str):
            cause = f"the text of {quote(key)} is of type {type(text).__name__}"
            raise AsrlmError(cause, remedy='Give each as one string, and "" for no words.')
    return Transcripts.of(texts)


def split_formats(format: str | None) -> tuple[str | None, str | None]:
    """That of the hypotheses and that of their references, from one name or from `HYPS,REF`."""
    first, comma, second = (part.strip() or None for part in (format or "").partition(","))
    return (None, first) if not comma and first in ONLY_TRANSCRIPTS else (first, second)


def open_references(
    source: TranscriptSource,
    first_pass: Transcripts,
    missing: str,
    *,
    format: str | None = None,
    encoding: str = UTF8,
) -> Transcripts:
    """References known to pair with the hypotheses. Plain lines pair with them in order."""
    references = open_transcripts(source, format=format, encoding=encoding)
    if format == "plain":
        references = paired_in_order(references, first_pass)
    check_pairing(references, first_pass, missing)
    note_mismatches(references, first_pass)
    return references


def paired_in_order(plain: Transcripts, partners: Transcripts) -> Transcripts:
    plain = without_padding(plain, len(partners))
    if len(plain) != len(partners):
        raise AsrlmError(
            f"{len(plain):,} lines for {len(partners):,} utterances in {partners.path or 'all'}",
            path=plain.path,
            remedy="Give one line for each, in the same order, and a blank one for no words.",
        )
    return replace(plain, utterances=partners.utterances)
