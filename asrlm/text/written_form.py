"""Recognisers write `I THINK SO`; models that were trained on prose know `I think so.`"""

import re

_PRONOUN = re.compile(r"(?<!\S)i(?=$|[\s',!?])")
_FIRST_LETTER = re.compile(r"^\W*\w")
_CLOSED = re.compile(r"[.!?…。؟।\uff01\uff1f]\W*$")


def written_form(sentence: str) -> str:
    """Sentence case and a full stop. Case and punctuation that the text already has are kept."""
    if sentence.isupper() or sentence.islower():
        sentence = _PRONOUN.sub("I", sentence.lower())
        sentence = _FIRST_LETTER.sub(lambda match: match[0].upper(), sentence)
    return sentence if not sentence or _CLOSED.search(sentence) else f"{sentence}."
