"""Notes on references and output that write the same words differently, which counts as errors."""

from asrlm.core.conventions import Side, differences
from asrlm.core.notes import note
from asrlm.core.transcripts import Transcripts


def note_mismatches(references: Transcripts, output: Transcripts) -> None:
    if len(references.texts.ids) and len(output.texts.ids):
        said = Side.of(str(references.path or "the references"), references.texts)
        heard = Side.of(str(output.path or "the hypotheses"), output.texts)
        for difference in differences(said, heard):
            note(f"spelling differs: {difference.text}. {difference.trait.remedy}")
