"""NeMo's beam file: `hi there<TAB>-3.2`, with no ids. Each line of the manifest has a run of rows.

The score includes any fused LM, and is taken as a natural log.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import UTF8, format_suffix, is_file, read_first_lines, read_lines
from asrlm.formats.files.numbers import NUMBER, parse_score
from asrlm.formats.nbest.nemo_runs import find_ends
from asrlm.formats.text import manifests

ROW = re.compile(rf"([^\t]*\t)? *({NUMBER}|tensor\({NUMBER}(,[^\t]*)?\))")


def recognises(path: Path, head: str) -> bool:
    lines = head.split("\n")[:3]
    is_tsv = not path.is_dir() and "\t" in head and format_suffix(path) != ".hyp"
    return is_tsv and all(map(ROW.fullmatch, lines))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return [path, options.manifest or _manifest_beside(path, options.encoding)]


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    texts, scores, lines = [], [], []
    for number, line in read_lines(path, encoding=options.encoding):
        text, _, score = line.rpartition("\t")
        texts.append(text)
        scores.append(parse_score(score.strip(), path, number))
        lines.append(number)
    _, manifest = files(path, options)
    if options.manifest is None:
        note(f"{path}: the utterance ids come from {manifest}")
    utterances = list(manifests.read_manifest(manifest, options.encoding))
    ends = find_ends(texts, np.array(scores), len(utterances)) if texts and utterances else None
    if ends is None:
        raise AsrlmError(
            f"by their scores, the {len(texts):,} rows do not divide among the "
            f"{len(utterances):,} lines of {manifest}",
            path=path,
            remedy="Check that the file is whole, and name the manifest that was decoded with "
            "--manifest. If both are right, write the lists with their ids, as CSV.",
        )
    for row, owner in enumerate([0, *np.cumsum(ends).tolist()]):
        yield Hypothesis(utterances[owner], texts[row], {ACOUSTIC: scores[row]}, lines[row])


def manifest_among(references: object, encoding: str = UTF8) -> Path | None:
    """References that are a manifest also give the ids."""
    if isinstance(references, str | Path) and is_file(references):
        with suppress(AsrlmError):  # which reading them as references will report
            return Path(references) if _is_manifest(Path(references), encoding) else None
    return None


def _manifest_beside(path: Path, encoding: str) -> Path:
    """The manifest with the same name, or else the only one in the folder."""
    found = [file for file in sorted(path.parent.glob("*.json*")) if _is_manifest(file, encoding)]
    namesakes = [f for f in found if f.name.partition(".")[0] == path.name.partition(".")[0]]
    if len(namesakes or found) != 1:
        remedy = "Name the manifest that was decoded with --manifest."
        raise AsrlmError("NeMo's lists have no utterance ids", path=path, remedy=remedy)
    return (namesakes or found)[0]


def _is_manifest(path: Path, encoding: str) -> bool:
    return manifests.recognises(path, read_first_lines(path, encoding=encoding))
