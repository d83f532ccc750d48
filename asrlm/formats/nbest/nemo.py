"""NeMo's beam file: `hi there<TAB>-3.2`, with no ids. Each line of the manifest has a run of rows.

The score includes any fused LM, and is taken as a natural log.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.nbest import ACOUSTIC, Hypothesis
from asrlm.core.notes import note
from asrlm.formats import manifests
from asrlm.formats.files import UTF8, format_suffix, read_first_lines, read_lines
from asrlm.formats.numbers import NUMBER, parse_score
from asrlm.formats.options import ReadOptions

ROW = re.compile(rf"([^\t]*\t)? *(tensor\()?{NUMBER}\)?")


def recognises(path: Path, head: str) -> bool:
    lines = head.split("\n")[:3]
    is_tsv = path.is_file() and "\t" in head and format_suffix(path) != ".hyp"
    return is_tsv and all(map(ROW.fullmatch, lines))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return [path, options.manifest or _manifest_beside(path, options.encoding)]


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    rows = []
    for number, line in read_lines(path, encoding=options.encoding):
        text, _, score = line.rpartition("\t")
        rows.append((text, parse_score(score.strip(), path, number), number))
    _, manifest = files(path, options)
    utterances = list(manifests.read_manifest(manifest, options.encoding))
    if not utterances or not rows or len(rows) % len(utterances):
        raise AsrlmError(
            f"{len(rows):,} rows do not divide among the {len(utterances):,} lines of {manifest}",
            path=path,
            remedy="Each utterance needs beam-size rows. Check that the file is whole, and name "
            "the manifest that was decoded with --manifest.",
        )
    beam = len(rows) // len(utterances)
    if any(b[1] > a[1] for row, (a, b) in enumerate(pairwise(rows), 1) if row % beam):
        note(f"{path}: scores rise within a run of {beam} rows; is {manifest} the right manifest?")
    for row, (text, value, number) in enumerate(rows):
        yield Hypothesis(utterances[row // beam], text, {ACOUSTIC: value}, number)


def manifest_among(references: object, encoding: str = UTF8) -> Path | None:
    """References that are a manifest also give the ids."""
    if isinstance(references, str | Path) and os.path.isfile(references):  # noqa: PTH113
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
    [manifest] = namesakes or found
    note(f"{path}: the utterance ids come from {manifest}")
    return manifest


def _is_manifest(path: Path, encoding: str) -> bool:
    return manifests.recognises(path, read_first_lines(path, encoding=encoding))
