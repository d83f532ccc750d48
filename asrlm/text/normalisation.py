"""Steps that rewrite references and hypotheses alike, before errors are counted."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from asrlm.core.errors import AsrlmError, choose, quote
from asrlm.text.case import composed

IRREGULAR = {"won't": "will not", "can't": "can not", "shan't": "shall not", "let's": "let us"}
ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am"}
# After any other word, `'s` may be a possessive.
BEFORE_IS = "he|she|it|that|there|here|what|who|where|when|why|how"
CONTRACTION = re.compile(
    rf"\b(?:{'|'.join(IRREGULAR)})\b|\b({BEFORE_IS})'s\b|(?<=\w)(?<!\bai)(?:{'|'.join(ENDINGS)})\b",
    re.IGNORECASE | re.ASCII,
)

TAG = re.compile(r"\[[^][]*\]|<(?!\s)[^<>]*(?<!\s)>")  # but not `a < b and c > d`
MINUS = r"(?<![^\s(])-(?=[$£€]?\.?\d)"
HYPHEN = re.compile(rf"({MINUS})|[-\N{{HYPHEN}}-\N{{EM DASH}}]")
MARK = re.compile(
    rf"(?P<number>{MINUS}|(?<=\d)(?:[-.:/]|,(?!\d{{3}}(?!\d)))(?=\d)|(?<=\d)%|(?<!\S)\.(?=\d))"
    r"|(?P<joint>(?<=\w)[-'\N{HYPHEN}\N{NON-BREAKING HYPHEN}](?=\w)|(?<=\d),(?=\d)"
    r"|(?<=\b[^\W\d])\.(?=[^\W\d]\b))"
    r"|[^\w\s]|_"
)


@lru_cache(maxsize=1 << 16)  # a reference meets many hypotheses, and this step is the slow one
def whisper(text: str) -> str:
    """Whisper's English normaliser. It is not idempotent, so a text must pass it only once."""
    try:
        return _whisper_normaliser()(text)
    except (ValueError, AssertionError) as error:  # as on a number of thousands of digits
        cause = f"Whisper's normaliser fails on {quote(text)}"
        raise AsrlmError(cause, remedy="Mend that text, or use the other steps.") from error


@cache
def _whisper_normaliser() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normaliser: Callable[[str], str] = EnglishTextNormalizer()
    return normaliser


def without_tags(text: str) -> str:
    return TAG.sub("", text)


def expand_contractions(text: str) -> str:
    def expanded(match: re.Match[str]) -> str:
        short = match[0].lower()
        if short in IRREGULAR:
            long = match[0][0] + IRREGULAR[short][1:]
        else:
            long = f"{match[1]} is" if match[1] else f" {ENDINGS[short]}"
        return long.upper() if match[0].isupper() else long

    return CONTRACTION.sub(expanded, text) if "'" in text else text


def split_hyphens(text: str) -> str:
    return HYPHEN.sub(lambda match: match[1] or " ", text)


def without_punctuation(text: str) -> str:
    """A mark parts words, unless it belongs to a number (`1.5`) or joins one word (`don't`,
    `age-old`, `u.s.`, `1,000`)."""

    def replacement(mark: re.Match[str]) -> str:
        if mark["number"] or unicodedata.category(mark[0])[0] != "P":
            return mark[0]
        return "" if mark["joint"] else " "

    return MARK.sub(replacement, text)


STEPS: dict[str, Callable[[str], str]] = {  # in the order in which they apply
    "whisper": whisper,
    "tags": without_tags,
    "contractions": expand_contractions,
    "hyphens": split_hyphens,
    "punctuation": without_punctuation,
}
WORD_STEPS = ("contractions", "hyphens", "punctuation")  # which never look past a space
EVERY_STEP = "all"  # but for `whisper`, which does the work of the others in its own way


def normalisation_steps(names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        choose(name, (*STEPS, EVERY_STEP), "normalisation")
    return tuple(s for s in STEPS if s in names or (EVERY_STEP in names and s != "whisper"))


def normalise(text: str, steps: Sequence[str]) -> str:
    text = composed(text)
    for step in steps:
        text = STEPS[step](text)
    return text
