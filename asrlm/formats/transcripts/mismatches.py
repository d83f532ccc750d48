"""References and output that write the same words differently, which counts as errors."""

import re

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.notes import note
from asrlm.core.sentences.conventions import WordShares, differences
from asrlm.core.sentences.transcripts import Transcripts


def note_mismatches(references: Transcripts, output: Transcripts) -> None:
    if len(references.texts.ids) and len(output.texts.ids):
        said = WordShares.of(str(references.path or "the references"), references.texts)
        heard = WordShares.of(str(output.path or "the hypotheses"), output.texts)
        for difference in differences(said, heard):
            note(f"spelling differs: {difference.text}. {difference.trait.remedy}")


def check_encodings(
    references: Transcripts, output: Transcripts, encoding: str, remedy: str
) -> None:
    """Refuse two sides that one encoding does not fit: where one has `é`, the other has `Ã©`."""
    if encoding.lower().startswith("utf"):
        return
    sides = [(side, " ".join([*side.texts.words, ""])) for side in (references, output)]
    for (_, clean), (side, text) in (sides, sides[::-1]):
        for letter in sorted(set(clean + clean.swapcase())):
            garbled = re.sub(r"\s", " ", letter.encode().decode(encoding, "replace"))
            if not letter.isascii() and garbled in text and garbled not in clean:
                cause = (
                    f"as {encoding} this has {quote(garbled)}, which is {quote(letter)} in UTF-8"
                )
                raise AsrlmError(cause, path=side.path, remedy=remedy)
