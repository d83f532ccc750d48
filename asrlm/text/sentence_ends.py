"""Where the sentences of a paragraph end. sentencex knows the abbreviations of each language."""

from collections.abc import Iterator

import regex
from sentencex import segment

from asrlm.text.languages import ENGLISH

# Those without a list of abbreviations of their own take that of a neighbour, or of English.
LANGUAGES = regex.findall(
    r"\w+",
    """af am ar as az ba be bg bn bo br bs ca cs cy da de el en eo es et eu fa fi fil fo fr ga gd gl
    gu ha haw he hi hr ht hu hy id ig is it ja jv jw ka kk km kn ko ku ky la lb ln lo lt lv mg mi mk
    ml mn mr ms mt my nb ne nl nn no oc or pa pl ps pt ro ru rw sa sd si sk sl sn so sq sr su sv sw
    ta te tg th tk tl tr tt ug uk ur uz vi xh yi yo yue zh zu""",
)

CLOSERS = r"\"'_*\p{Pi}\p{Pf}\p{Pe}"
# sentencex keeps a quotation whole, however many sentences it has, so it is shown no such marks.
HIDDEN = regex.compile(
    rf"[.!?…]{{1,3}}(?=[{CLOSERS}]{{1,3}}\s+\p{{Ll}})"  # "Who?" she asked.
    rf"|(?!(?<=\w)['\u2019]\w)[{CLOSERS}\p{{Ps}}\n]"
)
INITIAL = regex.compile(r"(?<=\b\p{Lu})\.(?= \p{Lu})")  # which it knows in English only
ORDINAL = regex.compile(r"(?<=\b\d{1,3})\.(?= \p{Ll})")  # 3. kez
WIDE_STOP = regex.compile(r"(?<=[。\uff01\uff1f])(?=\p{Latin})")  # which it wants a space after
FINAL_MARK = regex.compile(rf"[\p{{Term}}…\p{{Pd}}][{CLOSERS}]*$")
ANY_MARK = regex.compile(rf"\p{{Term}}(?:[\s{CLOSERS}]|$)|[。\uff0c]")
LINES_PER_MARK = 4  # in wrapped prose, at most


def split_sentences(paragraph: str, language: str = ENGLISH) -> Iterator[str]:
    """A line break ends a sentence only where the text has no punctuation to go by."""
    paragraph = WIDE_STOP.sub(" ", paragraph)
    lines = paragraph.split("\n")
    wrapped = LINES_PER_MARK * sum(bool(ANY_MARK.search(line)) for line in lines) >= len(lines)
    for passage in [paragraph] if wrapped else lines:
        for sentence in _segments(passage, language):
            if FINAL_MARK.search(sentence[-20:]):
                yield sentence.replace("\n", " ")
            else:
                yield from sentence.split("\n")


def _segments(text: str, language: str) -> Iterator[str]:
    shown = HIDDEN.sub(lambda marks: " " * len(marks[0]), text)
    shown = shown if language == ENGLISH else ORDINAL.sub(" ", INITIAL.sub(" ", shown))
    start = end = 0
    for sentence in filter(None, map(str.strip, segment(language, shown))):
        end = shown.index(sentence, end) + len(sentence)
        while end < len(text) and text[end] != shown[end] and not text[end].isspace():
            end += 1
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest
