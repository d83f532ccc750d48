"""A written sentence as the words that are said: `Dr. Lee paid $20.` is `doctor lee paid twenty
dollars`. It serves training text, and hypotheses that a model of such text is to read."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import regex

from asrlm.core.errors import choose
from asrlm.text.case import lower, upper
from asrlm.text.languages import ENGLISH, check_served

CASES: dict[str, Callable[[str, str], str]] = {
    "lower": lower,
    "upper": upper,
    "keep": lambda text, language: text,
}
NUMBERS = ("keep", "words")

TITLES = {"mr": "mister", "mrs": "missus", "dr": "doctor", "jr": "junior", "vs": "versus"}
TITLES |= {"prof": "professor", "capt": "captain", "lt": "lieutenant", "sgt": "sergeant"}
# These are words or names too, so they need their full stop and a name after them.
BEFORE_NAMES = {"st": "saint", "mt": "mount", "gen": "general", "col": "colonel"}
BEFORE_NAMES |= {"rev": "reverend", "gov": "governor", "sen": "senator"}
TITLE = re.compile(
    rf"(?<![\w'])(?:(?i:{'|'.join(TITLES)})(?![\w'])|(?i:{'|'.join(BEFORE_NAMES)})(?=\. [A-Z]))"
)

PLAIN = re.compile(r"[A-Za-z ]*+(?:(?<=\w)'(?=\w)[A-Za-z ]++)*+")
TAG = re.compile(r"(</?[^\W\d][\w-]*>|\[[^\W\d][\w-]*\])")  # `<unk>` and `[noise]` are no prose
# Units such as ㎞, ligatures, and the digits and letters of full width.
STYLED = [*range(0x3380, 0x33E0), *range(0xFB00, 0xFB07), *range(0xFF10, 0xFF1A)]
STYLED += [*range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B)]
TYPED = str.maketrans(
    dict.fromkeys("\u2019\u2018\u02bc\u00b4`", "'")
    | {"\u2212": "-", "\u2044": "/", "℃": "°C", "℉": "°F", "\uff05": "%", "№": "No."}
    | {chr(sign): unicodedata.normalize("NFKC", chr(sign)) for sign in STYLED}
)
INVISIBLE = regex.compile(r"(?!(?<=[\p{L}\p{M}])[\u200c\u200d]\p{L})\p{Cf}")  # but for joiners
# A web or mail address. The group leaves out its scheme and query, which nobody reads out.
ADDRESS = re.compile(
    r"(?:(?:https?|ftp)://|(?<![\w.+-])(?=www\.|[\w.+-]+@\w|[\w.-]+\.(?:com|org|net|edu|gov)\b))"
    r"([\w./@+~-]*\w)(?:/?[?#%:][^\s)]*\w)?",
    re.ASCII | re.IGNORECASE,
)
SYMBOL = r"\p{Sc}%°&+=@§\u00d7÷±‰\u066a"
# A word is letters, digits and spoken symbols, with only these marks:
WORD = regex.compile(
    rf"""(?: [\p{{L}}\p{{N}}{SYMBOL}] \p{{M}}* | [\u200c\u200d]
        | (?<=[\p{{L}}\p{{M}}\d]) ['\u00b7] (?=\p{{L}})  # don't
        | (?<=[\d%]) [-\u2013.,:/\u066b\u066c] (?=\p{{Sc}}?\d)       # 3.14, 3:30, 5-10
        | (?<=^|[(\p{{Sc}}]) (?:-\.?|\.) (?=\p{{Sc}}?\d) # -5, .5
        | \#(?=\d) | (?<=^[A-G])\# | (?<=km)/(?=h) | ^[<>]=?(?=\d)
    )+""",
    regex.VERBOSE,
)
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=(?:\d\d,){0,6}\d{3}(?!\d))")  # and India's 1,00,000
NUMERIC = regex.compile(rf"[\p{{N}}{SYMBOL}#<>]")
RAISED = regex.compile(r"\p{No}")  # fractions, superscripts and subscripts
POWER = re.compile(r"(?<=\b\w)[²³](?!\w)|(?<=[ckm]m)[²³]")  # after a word, it marks a footnote
ARITHMETIC = re.compile(r"(?<=\d)(?: [*/] |\*)(?=\d)")
INNER_DOT = re.compile(r"\.[A-Za-z]")


def spoken(
    sentence: str, language: str = ENGLISH, *, case: str = "lower", numbers: str = "words"
) -> str:
    """Without punctuation and in one case. With `numbers="keep"`, numbers, symbols and titles stay
    as they are written. Only those look at their neighbours, so a lone word may be given too."""
    set_case = CASES[case]
    spelt = numbers == "words"
    if spelt and language == ENGLISH:
        sentence = TITLE.sub(title_in_full, sentence)
    if PLAIN.fullmatch(sentence):
        return " ".join(set_case(sentence, language).split())
    parts = TAG.split(
        ARITHMETIC.sub(lambda sign: " ÷ " if "/" in sign[0] else " \u00d7 ", sentence)
    )
    for at in range(0, len(parts), 2):
        text = _in_words(parts[at], language) if spelt else parts[at]
        parts[at] = set_case(strip_punctuation(text, language), language)
    return " ".join(filter(None, parts))


def numbers_in_words(sentence: str, language: str) -> str:
    """Its punctuation stays, and so do its numbers in a language that has no reader of them."""
    if NUMERIC.search(sentence) or INNER_DOT.search(sentence):
        from asrlm.text.numbers import WORDINGS

        if language in WORDINGS:
            parts = TAG.split(sentence)
            parts[::2] = [_in_words(part, language) for part in parts[::2]]
            return " ".join(parts)
    return sentence


def is_plain(text: str) -> bool:
    """Whether `spoken` would change its letter case at most. A corpus can ask it of its words."""
    return bool(PLAIN.fullmatch(text)) and not TITLE.search(text)


def check_spoken(language: str, *, case: str = "lower", numbers: str = "words") -> None:
    """Refuse what `spoken` cannot do."""
    choose(case, CASES, "case")
    if choose(numbers, NUMBERS, "way to write numbers") == "words":
        _number_reader(language)


def strip_punctuation(sentence: str, language: str = ENGLISH) -> str:
    """Marks that are spoken stay: `$1299.99`, `-5°C`, `C++` and `example.com/a` are words."""
    words = (_bare(token, language == ENGLISH) for token in sentence.split())
    return " ".join(filter(None, words))


@lru_cache(maxsize=1 << 18)
def _bare(token: str, has_thousands_commas: bool) -> str:
    token = INVISIBLE.sub("", unicodedata.normalize("NFC", token).translate(TYPED))
    if token in ("<", ">"):  # between spaces, and so no bracket
        return token
    words: list[str] = []
    for at, part in enumerate(ADDRESS.split(token)):
        part = THOUSANDS_COMMA.sub("", part) if has_thousands_commas else part
        words += [part] if at % 2 else WORD.findall(part)
    return " ".join(words)


def title_in_full(match: re.Match[str]) -> str:
    short = match[0]
    long = (TITLES | BEFORE_NAMES)[short.lower().replace("\u017f", "s")]
    return long.upper() if short.isupper() else short[0] + long[1:]


def _in_words(text: str, language: str) -> str:
    if INNER_DOT.search(text):
        text = ADDRESS.sub(lambda address: _read_address(address[1], language), text)
    if not NUMERIC.search(text):
        return text
    if language == ENGLISH:
        text = POWER.sub(lambda power: " squared " if power[0] == "²" else " cubed ", text)
    text = RAISED.sub(lambda match: f" {unicodedata.normalize('NFKC', match[0])} ", text)
    return _number_reader(language)(" ".join(text.translate(TYPED).split()))


def _read_address(address: str, language: str) -> str:
    from asrlm.text.numbers import symbol_name

    address = re.sub(r"^www\b", "w w w", address)
    return re.sub("[./]|^|$", lambda m: f" {m[0] and symbol_name(m[0], language)} ", address)


@cache
def _number_reader(language: str) -> Callable[[str], str]:
    from asrlm.text.english_numbers import read_english_numbers  # only text with numbers waits
    from asrlm.text.numbers import WORDINGS, NumberReader

    check_served(language, WORDINGS, "--numbers words", "For others, use --numbers keep.")
    return read_english_numbers if language == ENGLISH else NumberReader(language)
