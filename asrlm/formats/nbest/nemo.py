"""NeMo's beam file: `hi there<TAB>-3.2`, with no ids. Each line of the manifest has a run of rows.

The score includes any fused LM, and is taken as a natural log.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats
from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import UTF8, format_suffix, is_file, read_first_lines, read_lines
from asrlm.formats.files.numbers import NUMBER, parse_score
from asrlm.formats.text import manifests

ROW = re.compile(rf"([^\t]*\t)? *({NUMBER}|tensor\({NUMBER}(,[^\t]*)?\))")
ALIKE = 0.5
ODD_SHARE = 0.05  # a large set has some repeated sentences, and some lists of unlike texts
LONG = 25  # letters. Shorter texts can be alike, or unlike, by chance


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
    ends = _find_ends(texts, np.array(scores), len(utterances)) if texts and utterances else None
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


def _find_ends(texts: Sequence[str], scores: Floats, lists: int) -> Flags | None:
    """For each row but the last, whether its list ends there. None if nothing gives `lists`.

    A CTC list is sorted by score. A transducer's is sorted by score / (tokens + 1), so its score
    can rise where a later text has fewer tokens. The file has no tokens, so words or letters stand
    in. The texts check what the scores suggest, since those of one utterance are alike.
    """
    fewest = np.array([len(text.split()) + 1 for text in texts])  # bounds on tokens + 1
    most = np.array([len(text) + 2 for text in texts])
    rises, by_word, by_letter = (s[1:] > s[:-1] for s in (scores, scores / fewest, scores / most))
    likeness = _likeness(texts)
    is_alike, is_long = likeness >= ALIKE, np.maximum(most[1:], most[:-1]) >= LONG
    twins, strangers = is_long & is_alike, is_long & ~is_alike

    def misplaced(ends: Flags) -> int:
        return int(min((ends & twins).sum(), (~ends & strangers).sum()))

    candidates = (rises, by_word, by_letter, strangers | (rises & ~is_alike))
    fitting = [ends for ends in candidates if ends.sum() == lists - 1 and not misplaced(ends)]
    even: Flags = np.arange(1, len(texts)) * lists % len(texts) == 0
    if len(texts) % lists == 0 and misplaced(even) <= ODD_SHARE * lists:
        within = rises & ~even
        if not within.any():
            return even
        is_possible = scores[1:] / fewest[1:] <= scores[:-1] / most[:-1]
        is_likely = is_alike | ~(by_word & by_letter)
        if is_possible[within].all() and 2 * is_likely[within].sum() > within.sum():
            fitting.append(even)
    return min(fitting, key=lambda ends: likeness[ends].sum(), default=None)


def _likeness(texts: Sequence[str]) -> Floats:
    """Of each text and the next: Dice's coefficient of their letter trigrams, from 0 to 1."""
    padded = (f"  {text} " for text in texts)
    trigrams = ({text[n : n + 3] for n in range(len(text) - 2)} for text in padded)
    return np.array([2 * len(a & b) / (len(a) + len(b)) for a, b in pairwise(trigrams)])
