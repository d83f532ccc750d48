"""Files that are text but hold more than words, and that no reader of ours takes apart."""

import re

from asrlm.core.errors import AsrlmError, StrPath

AS_LINES = "Write each utterance as a line of `id words...`."
AS_TEXT = "Save its words as plain text."
FOREIGN = [  # how it starts, what it is, and the remedy
    (r"\[Script Info\]", "SubStation subtitles", "Convert them: `ffmpeg -i FILE out.srt`."),
    (r"#!MLF!#", "an HTK master label file", AS_LINES),
    (r'File type = "ooTextFile', "a Praat TextGrid", AS_LINES),
    (r"(?s:<\?xml.*?)?<(?:tt|Trans|ANNOTATION_DOCUMENT)[\s>]", "a transcript in XML", AS_LINES),
    (r"\{\\rtf1", "rich text", AS_TEXT),
    (r"%PDF-\d", "a PDF", AS_TEXT),
    (r"\\data\\\nngram", "an ARPA model", "Give it as --lm."),
    (r"version https://git-lfs", "a pointer of Git LFS", "Fetch the file with `git lfs pull`."),
    (
        r"(?i:(?:utt_?|utterance_)?id +(?:text|transcript|transcription|sentence)\n)",
        "a table with spaces between its cells",
        "Remove its header.",
    ),
]


def refuse_foreign(path: StrPath, head: str) -> None:
    for start, what, remedy in FOREIGN:
        if re.match(start, head):
            raise AsrlmError(f"{what} cannot be read as words", path=path, remedy=remedy)
