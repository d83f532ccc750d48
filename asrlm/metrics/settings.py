"""Every choice that changes an error count, and the one line that records them."""

from dataclasses import dataclass

import numpy as np
import xxhash

from asrlm.core.errors import AsrlmError
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.networks import Leniency
from asrlm.metrics.normalisation import normalise
from asrlm.metrics.wer import AlignedTranscripts, align_transcripts
from asrlm.text.case import fold


@dataclass(frozen=True, kw_only=True)
class ScoringSettings:
    align: str = "minimum"
    missing: str = "error"
    normalisation: tuple[str, ...] = ()
    optional_words: bool = False
    fragments: bool = False

    def __post_init__(self) -> None:
        if any(self.leniency) and {"hyphens", "punctuation"} & set(self.normalisation):
            raise AsrlmError(
                "this normalisation would remove the marks of optional words and fragments",
                remedy="Leave out hyphens and punctuation, or --optional-words and --fragments.",
            )

    @property
    def leniency(self) -> Leniency:
        return Leniency(self.optional_words, self.fragments)

    def aligned(self, references: Transcripts, output: Transcripts) -> AlignedTranscripts:
        sides = [normalise(side, self.normalisation) for side in (references, output)]
        return align_transcripts(
            *sides, align=self.align, missing=self.missing, leniency=self.leniency
        )

    def signature(self, references: Transcripts) -> dict[str, str]:
        return {
            "align": self.align,
            "case": "ignored",
            "normalise": ",".join(self.normalisation) or "no",
            "optional": "yes" if self.optional_words else "no",
            "fragments": "yes" if self.fragments else "no",
            "missing": self.missing,
            "ref": reference_digest(references),
        }


def reference_digest(references: Transcripts) -> str:
    """Of the words in their order, whatever the file's format, ids and letter case."""
    texts, digest = references.texts, xxhash.xxh32()
    words = [xxhash.xxh32_intdigest(fold(word).encode()) for word in texts.words]
    digest.update(np.array(words, "<u4")[texts.ids].data)
    digest.update(texts.offsets.astype("<i8").data)
    for tokens in references.alternations.values():
        digest.update(fold(" ".join(map(str, tokens))).encode())
    return digest.hexdigest()
