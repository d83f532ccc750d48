"""The names that recognisers give to silence. They are no words of a hypothesis."""

from collections.abc import Collection

MARKED = frozenset(
    {
        *("!sil", "<sil>", "[sil]", "{sil}", "!silence", "<silence>", "[silence]"),
        *("-pau-", "<pau>", "<pause>", "<sp>", "!sp"),
    }
)
BARE = frozenset({"sil", "sp"})  # which may also be words: `sil` is one in French and in Danish
OF_LEXICONS = ("SIL", "sp")  # as Kaldi's and HTK's lexicons spell them
NAMES = MARKED | BARE


def silences(words: Collection[str], *, is_framed: bool, has_lexicon: bool) -> set[str]:
    """Which of an utterance's words are silence.

    A bare name is silence if no other word has letters of its case, or if `is_framed`: bare names
    both open and close the utterance. A recogniser that spells freely, with no lexicon, can also
    hear `SIL VER`.
    """
    bare = {word for word in words if word.lower() in BARE}
    if bare and not is_framed:
        others = "".join(word for word in words if word[:1].isalpha() and word not in bare)
        bare = {
            word
            for word in bare
            if (has_lexicon and word in OF_LEXICONS) or _stands_out(word, others)
        }
    return bare | {word for word in words if word.lower() in MARKED}


def without_silence(text: str, *, has_lexicon: bool) -> str:
    lowered = text.lower()
    may_have = "sil" in lowered or "sp" in lowered or "pau" in lowered  # quicker than splitting
    if not may_have or NAMES.isdisjoint(lowered.split()):
        return text
    words = [word for word in text.split() if word.lower() not in ("<s>", "</s>")]
    is_framed = len(words) > 1 and {words[0].lower(), words[-1].lower()} <= BARE
    silent = silences(words, is_framed=is_framed, has_lexicon=has_lexicon)
    return " ".join(word for word in text.split() if word not in silent)


def _stands_out(word: str, others: str) -> bool:
    if word.isupper():
        return bool(others) and others == others.lower()
    return word.islower() and bool(others) and others == others.upper()
