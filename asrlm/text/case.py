"""Letter case, and when two spellings are the same word."""

import re
import unicodedata

from asrlm.text.languages import ENGLISH

CURLY_APOSTROPHES = "\u2019\u2018\u02bc"
# Soft hyphens, spaces of no width and marks of direction. Joiners change how letters look.
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Unicode's SpecialCasing.txt has rules for Turkish, Azeri and Lithuanian alone.
TURKIC, LITHUANIAN = ("tr", "az", "tur", "aze"), ("lt", "lit")
DOT = "\N{COMBINING DOT ABOVE}"
DOTTED_I, DOTLESS_I = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "\u0131"
ACCENTED_I = re.compile("([IJ]\u0328?)(?=[\u0300\u0301\u0303])")
KEPT_DOT = re.compile(f"([ij]\u0328?){DOT}")


def visible(text: str) -> str:
    return text if text.isascii() else INVISIBLE.sub("", text)


def composed(text: str) -> str:
    """The form in which texts are equal whatever their apostrophes and Unicode composition."""
    if text.isascii():
        return text
    for apostrophe in CURLY_APOSTROPHES:
        text = text.replace(apostrophe, "'")
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The same, whatever their letter case too, so that `STRASSE` finds `straße`."""
    return text.lower() if text.isascii() else composed(composed(text).casefold())


def letters_exactly(text: str) -> str:
    """As `composed`, but no letter's form depends on the next, so a search can add one."""
    return unicodedata.normalize("NFD", composed(text))


def letters_in_any_case(text: str) -> str:
    return unicodedata.normalize("NFD", fold(text))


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

    Unlike `fold`, it follows the language, and keeps `maße` and `masse` apart.
    """
    if text.isascii() and language not in TURKIC:
        return text.lower()
    text = lower(text, language)
    folded = "ß".join(map(str.casefold, composed(text).split("ß")))
    return composed(folded if language in LITHUANIAN else folded.replace(f"i{DOT}", "i"))
