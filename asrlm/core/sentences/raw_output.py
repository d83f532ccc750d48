"""What a script leaves in a transcript when it saves a decoder's output as it came."""

import re

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus

SPECIAL_TOKEN = re.compile(
    r"(?i:</?s>)|<(?:pad|eps|sos/eos)>"
    r"|<\|(?!unk\|)[^\s|<>]+\|>"  # Whisper's languages, tasks and times
    r"|\[(?:BLANK_AUDIO|SPEAKER_\w+)\]:?"  # whisper.cpp and WhisperX
)
PYTHON_OBJECT = re.compile(r"""b(['"]).*\1|\[b?['"].*['"]\]|\{'\w+':.*\}""")
SAMPLED_TEXTS = 20


def without_special_tokens(texts: Corpus) -> Corpus:
    """They need no spaces around them."""
    words = " ".join(texts.words)
    if ("<" in words or "[" in words) and SPECIAL_TOKEN.search(words):
        return texts.expand(lambda word: SPECIAL_TOKEN.sub(" ", word).split())
    return texts


def refuse_python_objects(texts: Corpus, path: StrPath | None) -> None:
    """Texts such as `b'red fox'` and `['red fox']` were printed, and not written."""
    sample = list(filter(None, texts[:SAMPLED_TEXTS]))
    printed = list(filter(PYTHON_OBJECT.fullmatch, sample))
    if 2 * len(printed) > len(sample):
        raise AsrlmError(
            f"texts such as {quote(printed[0])} are Python's bytes, lists or dicts, and no words",
            path=path,
            remedy="Save the string in each: decode the bytes, or take it out of its list or dict.",
        )
