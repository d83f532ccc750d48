"""Making training text of prose, subtitles and transcripts."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from asrlm.core.errors import StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.text import PreparingOptions
from asrlm.formats.files import check_exists, check_output, write_lines
from asrlm.formats.listing import text_files
from asrlm.formats.sources import files_or_sentences
from asrlm.formats.text.prose import paragraphs, read_passages
from asrlm.text.languages import check_served, language_code
from asrlm.text.sentence_ends import LANGUAGES, split_sentences
from asrlm.text.spoken import check_spoken, spoken


@with_keywords
def prepare(
    raw: StrPath | Iterable[StrPath], out: StrPath | None = None, *, options: PreparingOptions
) -> list[str]:
    """The sentences of files, or of strings of prose, as words that are spoken. They are also
    written to `out`, one to a line."""
    sentences = list(prepared(raw, out, options))
    if out is not None:
        write_lines(out, sentences)
    return sentences


def prepared(
    raw: StrPath | Iterable[StrPath], out: StrPath | None, options: PreparingOptions
) -> Iterator[str]:
    """Checks everything at once, and then reads only as far as it is asked."""
    language = language_code(options.language)
    check_served(language, LANGUAGES, "the sentence splitter")
    check_spoken(language, case=options.case, numbers=options.numbers)
    sources = files_or_sentences(raw)
    files = [source for source in sources if isinstance(source, Path)]
    for file in files:
        check_exists(file)
    check_output(out, inputs=text_files(*files), suffixes=[".txt"])
    return (said for source in sources for said in _sentences_of(source, language, options))


def _sentences_of(source: Path | str, language: str, options: PreparingOptions) -> Iterator[str]:
    if isinstance(source, str):
        passages = paragraphs([source.replace("\r\n", "\n")])
    else:
        passages = read_passages(source, keyed=options.keyed, encoding=options.encoding)
    for passage in passages:
        for part in passage.split("\n") if options.by_line else [passage.strip()]:
            for sentence in split_sentences(part, language):
                if said := spoken(sentence, language, case=options.case, numbers=options.numbers):
                    yield said
