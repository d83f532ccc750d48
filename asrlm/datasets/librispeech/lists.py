"""The 10-best lists of an ESPnet2 model, with their references."""

import hashlib
from functools import partial
from pathlib import Path

from asrlm.datasets.archives import unpack
from asrlm.datasets.download import Download
from asrlm.datasets.steps import Step

ARCHIVE = Download(
    "https://github.com/saagar-parikh/ASR_LLM_Rescoring/archive",
    "2383f20fcfad75d9265c38596e5faeab4e2473ca.tar.gz",
    megabytes=None,
)
# Of each set's contents, because GitHub does not promise the same archive bytes twice.
SET_DIGESTS = {
    "dev_clean": "797a4414060fff58f87e015f3a45b0e684a1aea269402ebac1f68113337e0077",
    "dev_other": "cff8b9bb430127df8efae4aed359dfcbcc330c18582ef79a323c22303152f6d1",
    "test_clean": "1711a6909f570d4cef96bf909bf0731d6f01844c066c16425611dc253759f209",
    "test_other": "89397c0465af3fcac216aefab9658da8d0575df2ced0e0a439e0612e5d0ad7d7",
}
_SET = f"({'|'.join(SET_DIGESTS)})"
PLACES = {  # the archive's top folder is named for the commit
    rf"[^/]+/inference/{_SET}/((logdir/output\.\d+/\d+best_recog/)?(text|score))": r"\1/\2",
    rf"[^/]+/inference/{_SET}/score_wer/(hyp\.trn|ref\.trn|result\.txt)": r"\1/sclite/\2",
    rf"[^/]+/ground_truth/{_SET}/text": r"\1/reference.txt",
    "[^/]+/LICENSE": "LICENSE",
}


def steps() -> list[Step]:
    build = partial(unpack, places=PLACES)
    return [Step("nbest", list(SET_DIGESTS), ARCHIVE, build, _is_published, extras=["LICENSE"])]


def _is_published(folder: Path) -> bool:
    """By the SHA-256 of what `sha256sum` prints for the files that recipes read, sorted by name."""
    patterns = ("logdir/*/*best_recog/text", "logdir/*/*best_recog/score", "reference.txt")
    names = sorted(f.relative_to(folder).as_posix() for p in patterns for f in folder.glob(p))
    lines = [f"{hashlib.sha256((folder / n).read_bytes()).hexdigest()}  {n}\n" for n in names]
    return hashlib.sha256("".join(lines).encode()).hexdigest() == SET_DIGESTS[folder.name]
