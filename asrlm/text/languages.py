"""Language codes, and the rules of letter case that differ between languages."""

import re
import unicodedata
from collections.abc import Collection

from asrlm.core.errors import AsrlmError, quote
from asrlm.text.case import plain

ENGLISH = "en"
CODE = re.compile(r"([a-z]{2,3})([-_][a-z0-9]{2,8})*")

# Unicode's SpecialCasing.txt has rules for Turkish, Azeri and Lithuanian alone.
TURKIC, LITHUANIAN = ("tr", "az", "tur", "aze"), ("lt", "lit")
DOT = "\N{COMBINING DOT ABOVE}"
DOTTED_I, DOTLESS_I = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "\u0131"
ACCENTED_I = re.compile("([IJ]\u0328?)(?=[\u0300\u0301\u0303])")
KEPT_DOT = re.compile(f"([ij]\u0328?){DOT}")


def language_code(code: str) -> str:
    """Without its region or script: `pt` for `pt-BR`."""
    if not (match := CODE.fullmatch(str(code).strip().lower())):
        remedy = "Give its ISO 639 code, such as en, de or tr."
        raise AsrlmError(f"{quote(str(code))} is no language code", remedy=remedy)
    return match[1]


def check_served(language: str, served: Collection[str], step: str, otherwise: str = "") -> None:
    if language not in served:
        remedy = f"It serves: {', '.join(served)}. {otherwise}"
        raise AsrlmError(f"{step} does not serve the language {quote(language)}", remedy=remedy)


def lower(text: str, language: str = ENGLISH) -> str:
    """In any language, the dotted capital I becomes a plain `i`."""
    if language in TURKIC:
        text = unicodedata.normalize("NFC", text).replace("I", DOTLESS_I)
    elif language in LITHUANIAN:
        text = ACCENTED_I.sub(lambda i: i[0].lower() + DOT, unicodedata.normalize("NFD", text))
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text).replace(DOTTED_I, "i").lower()


def upper(text: str, language: str = ENGLISH) -> str:
    if language in TURKIC:
        text = text.replace("i", DOTTED_I)
    elif language in LITHUANIAN:
        text = KEPT_DOT.sub(r"\1", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", text.upper())


def caseless(text: str, language: str = ENGLISH) -> str:
    """Equal for spellings that differ only in letter case, composition or apostrophes.

    Unlike Unicode's case folding, it keeps the German words `maße` and `masse` apart.
    """
    if text.isascii() and language not in TURKIC:
        return text.lower()
    text = lower(text, language)
    folded = "ß".join(map(str.casefold, plain(text).split("ß")))
    return plain(folded if language in LITHUANIAN else folded.replace(f"i{DOT}", "i"))
