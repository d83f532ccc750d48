"""When two spellings are the same word."""

import unicodedata

CURLY_APOSTROPHES = "\u2019\u2018\u02bc"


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
