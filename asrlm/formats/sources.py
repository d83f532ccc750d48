"""Text and transcripts as Python callers give them: paths, strings or objects."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus, as_sentences, items_of
from asrlm.core.sentences.markers import without_markers
from asrlm.core.sentences.raw_output import refuse_python_objects, without_special_tokens
from asrlm.core.sentences.transcripts import Transcripts, as_id, check_pairing
from asrlm.formats import nbest, transcripts
from asrlm.formats.files import UTF8, TextBlock, check_exists, is_file
from asrlm.formats.ids import keyed_like
from asrlm.formats.listing import is_path
from asrlm.formats.text.lines import Lines, sentence_blocks
from asrlm.formats.text.sentences import read_sentences
from asrlm.formats.transcripts.lines import read_plain, without_padding
from asrlm.formats.transcripts.mismatches import check_encodings

TextSource = StrPath | Iterable[StrPath] | Mapping[str, str]
TranscriptSource = StrPath | Sequence[str] | Mapping[str, str]

ONLY_TRANSCRIPTS = transcripts.FORMATS.keys() - nbest.FORMATS.keys()
_ANY_SUFFIX = re.compile(r"\w\.[a-z][a-z0-9]{0,4}\Z", re.I)


def as_training_source(source: TextSource) -> TextSource:
    """Nobody trains on one sentence that ends like a file's name, or that is a folder's."""
    if not isinstance(source, str) or "\n" in source:
        return source
    return Path(source) if _ANY_SUFFIX.search(source) or os.path.isdir(source) else source  # noqa: PTH112


def is_series(source: object) -> bool:
    """As in pandas: it iterates over its texts, and its index may hold their ids."""
    return hasattr(source, "items") and hasattr(source, "index")


def files_or_sentences(source: object) -> list[Path] | list[str]:
    """A list is all files or all sentences."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)] if is_path(source) else [str(source)]
    items = list(items_of(source))
    if isinstance(source, set | frozenset):
        items.sort(key=str)  # so that each run gives the same model
    # A sentence may end in a file's name, too.
    if items and is_path(first := items[0]):
        surely = " " not in str(first) or is_file(first) or all(map(is_path, items))
        if surely and all(isinstance(item, str | os.PathLike) for item in items):
            return list(map(Path, items))
    return list(as_sentences(items))


def text_blocks(
    source: TextSource, *, keyed: bool | None = None, encoding: str = UTF8
) -> Iterator[Corpus]:
    """The sentences of files, of a string with one to a line, or of a list or mapping of them."""
    return (lines.texts for _, lines in numbered_blocks(source, keyed, encoding))


def numbered_blocks(
    source: TextSource, keyed: bool | None, encoding: str
) -> Iterator[tuple[Path | None, Lines]]:
    """The same, with the file and the line of each sentence."""
    if isinstance(source, Mapping):
        source = Corpus.of(as_sentences(source.values(), source))
    if isinstance(source, Corpus):
        yield None, Lines(np.arange(1, len(source) + 1), [], without_markers(source))
        return
    items = files_or_sentences(source)
    if paths := [item for item in items if isinstance(item, Path)]:
        for path in paths:
            check_exists(path)
        for path in paths:
            yield from _not_empty(read_sentences(path, keyed=keyed, encoding=encoding), path)
        return
    text = "\n".join(map(str, items))
    if keyed is None and "\n" not in text.strip():  # a lone sentence has no use for an id
        keyed = False
    yield from _not_empty(sentence_blocks([TextBlock(1, text + "\n")], None, keyed), None)


def _not_empty(blocks: Iterable[Lines], path: Path | None) -> Iterator[tuple[Path | None, Lines]]:
    sentences = 0
    for block in blocks:
        sentences += len(block.texts)
        yield path, block
    if not sentences:
        raise AsrlmError("there is no text", path=path, remedy="Give one sentence on each line.")


def open_text(source: TextSource, *, keyed: bool | None = None, encoding: str = UTF8) -> Corpus:
    return Corpus.join(text_blocks(source, keyed=keyed, encoding=encoding))


def open_transcripts(
    source: TranscriptSource, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """A file; a mapping from id to text; or one or several sentences, numbered from 1."""
    if isinstance(source, Transcripts):
        return source
    if isinstance(source, os.PathLike) or is_path(source):
        return transcripts.read_transcripts(source, format=format, encoding=encoding)
    if isinstance(source, set | frozenset):
        remedy = "Give a list, or a mapping from id to sentence."
        raise AsrlmError("a set has no order by which its sentences could pair", remedy=remedy)
    items: Any = [source] if isinstance(source, str) else items_of(source)
    pairs = list(items.items() if hasattr(items, "items") else enumerate(items, 1))
    ids = [as_id(key) for key, _ in pairs]
    if len(set(ids)) < len(ids):
        cause = f"the id {quote(Counter(ids).most_common(1)[0][0])} is repeated"
        raise AsrlmError(cause, remedy="Give each sentence its own id, or give lists.")
    texts = Corpus.of(as_sentences((text for _, text in pairs), ids))
    refuse_python_objects(texts, None)
    return Transcripts(ids, without_special_tokens(texts))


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
    if is_path(source):
        format = format_beside(source, format, encoding, first_pass)
    references = open_transcripts(source, format=format, encoding=encoding)
    if format == "plain":
        references = paired_in_order(references, first_pass)
    check_pairing(references, first_pass, missing)
    check_encodings(references, first_pass, encoding, "Save both as UTF-8, and drop --encoding.")
    return references


def format_beside(path: StrPath, format: str | None, encoding: str, partners: Transcripts) -> str:
    return transcripts.recognised_format(path, format, encoding) or (
        "text" if keyed_like(read_plain(path, encoding), partners) else "plain"
    )


def paired_in_order(plain: Transcripts, partners: Transcripts) -> Transcripts:
    plain = without_padding(plain, len(partners))
    if len(plain) != len(partners):
        raise AsrlmError(
            f"{len(plain):,} lines for {len(partners):,} utterances in {partners.path or 'all'}",
            path=plain.path,
            remedy="Give one line for each, in the same order, and a blank one for no words. "
            "If the lines start with ids, add --format text. If they are parts of one text, `wer` "
            "takes --join all.",
        )
    return replace(plain, utterances=partners.utterances)
