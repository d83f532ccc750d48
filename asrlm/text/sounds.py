"""How a word roughly sounds, by the rules of English spelling. Other letters stand for themselves,
so in another language words that are spelled alike still sound alike."""

import re
import unicodedata
from functools import lru_cache

# In order. `S` is the sound of `sh`, `T` that of `th`, and `a` any vowel.
RULES = [
    (re.compile(letters), sound)
    for letters, sound in [
        ("['\u0300-\u036f-]", ""),  # apostrophes, accents and hyphens
        ("^[kgp]n", "n"),
        ("^wr", "r"),
        ("ph", "f"),
        ("gh(?![aeiou])", ""),
        ("[st]?ch|sh|[tsc]i(?=[aou])|d?g(?=[eiy])", "S"),
        ("th", "T"),
        ("c(?=[eiy])", "s"),
        ("x", "ks"),
        ("(?<=[^aeiou])e(?=[sd]?$)|(?<=[aeiou])w|(?<=.)h", ""),  # silent letters
        ("[aeiouy]+", "a"),
    ]
]
CONFUSED = str.maketrans("bdgcqvzjm", "ptkkkfsSn")  # as recognisers confuse them
REPEATS = re.compile(r"(.)\1+")


@lru_cache(1 << 16)
def sound_of(text: str) -> str:
    """Of words in lower case. `kaldi` and `call dee` both give `kalta`."""
    words = unicodedata.normalize("NFD", text).split()
    if len(words) > 1:
        return REPEATS.sub(r"\1", "".join(map(sound_of, words)))
    sound = "".join(words)
    for letters, replacement in RULES:
        sound = letters.sub(replacement, sound)
    return REPEATS.sub(r"\1", sound.translate(CONFUSED))
