"""Making training text of prose, subtitles and transcripts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.errors import StrPath
from asrlm.formats.files import UTF8, check_exists, check_output, write_lines
from asrlm.formats.listing import text_files
from asrlm.formats.sources import files_or_sentences
from asrlm.formats.text.prose import paragraphs, read_passages
from asrlm.text.languages import ENGLISH, check_served, language_code
from asrlm.text.sentence_ends import LANGUAGES, split_sentences
from asrlm.text.spoken import check_spoken, spoken


def prepare(
    raw: StrPath | Iterable[StrPath],
    out: StrPath | None = None,
    *,
    case: str = "lower",
    language: str = ENGLISH,
    numbers: str = "keep",
    by_line: bool = False,
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> list[str]:
    """The sentences of files, or of strings of prose, as words that are spoken. They are also
    written to `out`, one to a line."""
    preparation = Preparation(case, language, numbers, by_line, keyed, encoding)
    sentences = list(preparation.sentences(raw, out))
    if out is not None:
        write_lines(out, sentences)
    return sentences


@dataclass(frozen=True)
class Preparation:
    case: str
    language: str
    numbers: str
    by_line: bool
    keyed: bool | None
    encoding: str

    def sentences(self, raw: StrPath | Iterable[StrPath], out: StrPath | None) -> Iterator[str]:
        """Checks everything at once, and then reads only as far as it is asked."""
        language = language_code(self.language)
        check_served(language, LANGUAGES, "the sentence splitter")
        check_spoken(language, case=self.case, numbers=self.numbers)
        sources = files_or_sentences(raw)
        files = [source for source in sources if isinstance(source, Path)]
        for file in files:
            check_exists(file)
        if out is not None:
            check_output(out, inputs=text_files(*files), suffixes=[".txt"])
        return (said for source in sources for said in self._sentences_of(source, language))

    def _sentences_of(self, source: Path | str, language: str) -> Iterator[str]:
        if isinstance(source, str):
            passages = paragraphs([source.replace("\r\n", "\n")])
        else:
            passages = read_passages(source, keyed=self.keyed, encoding=self.encoding)
        for passage in passages:
            for part in passage.split("\n") if self.by_line else [passage.strip()]:
                for sentence in split_sentences(part, language):
                    if said := spoken(sentence, language, case=self.case, numbers=self.numbers):
                        yield said
