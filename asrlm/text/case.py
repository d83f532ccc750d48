"""When two spellings are the same word."""

import re
import unicodedata

CURLY_APOSTROPHES = "\u2019\u2018\u02bc"
# Soft hyphens, spaces of no width and marks of direction. Joiners change how letters look.
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def visible(text: str) -> str:
    return text if text.isascii() else INVISIBLE.sub("", text)


def plain(text: str) -> str:
    """The form in which texts are equal whatever their apostrophes and Unicode composition."""
    if text.isascii():
        return text
    for apostrophe in CURLY_APOSTROPHES:
        text = text.replace(apostrophe, "'")
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The same, whatever their letter case too."""
    return text.lower() if text.isascii() else plain(plain(text).casefold())


def letters_exactly(text: str) -> str:
    """As `plain`, but each letter's form does not depend on the next, so a search can add one."""
    return unicodedata.normalize("NFD", plain(text))


def letters_in_any_case(text: str) -> str:
    return unicodedata.normalize("NFD", fold(text))
