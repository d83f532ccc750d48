"""LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015): 10-best lists, and text to train on."""

import hashlib
import re
import shutil
import tarfile
import zlib
from gzip import BadGzipFile
from pathlib import Path

from asrlm.core.errors import AsrlmError, choose
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.datasets.download import TRY_AGAIN, download, md5_of, scratch_folder
from asrlm.datasets.sampling import sample_parts
from asrlm.formats.files import check_folder, write_lines

LISTS_SERVER = "https://github.com/saagar-parikh/ASR_LLM_Rescoring/archive"
LISTS_ARCHIVE = "2383f20fcfad75d9265c38596e5faeab4e2473ca.tar.gz"
# Of each set's contents, because GitHub does not promise the same archive bytes twice.
SET_DIGESTS = {
    "dev_clean": "797a4414060fff58f87e015f3a45b0e684a1aea269402ebac1f68113337e0077",
    "dev_other": "cff8b9bb430127df8efae4aed359dfcbcc330c18582ef79a323c22303152f6d1",
    "test_clean": "1711a6909f570d4cef96bf909bf0731d6f01844c066c16425611dc253759f209",
    "test_other": "89397c0465af3fcac216aefab9658da8d0575df2ced0e0a439e0612e5d0ad7d7",
}
_SET = f"({'|'.join(SET_DIGESTS)})"
PLACES = {  # in the repository -> under nbest/
    rf"inference/{_SET}/((logdir/output\.\d+/\d+best_recog/)?(text|score))": r"\1/\2",
    rf"inference/{_SET}/score_wer/(hyp\.trn|ref\.trn|result\.txt)": r"\1/sclite/\2",
    rf"ground_truth/{_SET}/text": r"\1/reference.txt",
    "LICENSE": "LICENSE",
}

CORPUS_SERVER = "https://www.openslr.org/resources/11"
CORPUS = "librispeech-lm-norm.txt.gz"
CORPUS_MD5 = "c83c64c726a1aedfe65f80aa311de402"
BOOKS = [f"books-{number}.txt.gz" for number in (1, 2, 3, 4)]
BOOK_WORDS, SEED = 10_000_000, 0

PARTS = ("nbest", "text")


def fetch_librispeech(
    root: Path, *, only: str | None = None, mirror: str | None = None
) -> list[Path]:
    """Bring what is missing under `root`. Returns the sets and books that are then there."""
    parts = PARTS if only is None else [choose(only, PARTS, "part")]
    lists, text = (root / "librispeech" / part for part in PARTS)
    sets = [lists / name for name in SET_DIGESTS if "nbest" in parts]
    books = [text / name for name in BOOKS if "text" in parts]
    for folder in sets:
        if folder.exists() and set_digest(folder) != SET_DIGESTS[folder.name]:
            remedy = "Move the folder away, and fetch again."
            raise AsrlmError("these are not the published lists", path=folder, remedy=remedy)

    new_sets, new_books = ([path for path in paths if not path.exists()] for paths in (sets, books))
    if new_sets:
        check_folder(lists)
        note(f"the lists come in the archive of a whole repository; 29 MB of it stay in {lists}")
    if new_books:
        check_folder(text)
    if new_books and not (text / CORPUS).exists():
        note(f"the text is a download of 1.4 GiB into {text}; --only nbest leaves it out")
    mirror = mirror and mirror.rstrip("/")
    if new_sets:
        _fetch_lists(f"{mirror or LISTS_SERVER}/{LISTS_ARCHIVE}", lists, new_sets)
    if new_books:
        _fetch_books(f"{mirror or CORPUS_SERVER}/{CORPUS}", text)
    return [*sets, *books]


def set_digest(folder: Path) -> str:
    """SHA-256 of what `sha256sum` prints for the files that recipes read, sorted by name."""
    patterns = ("logdir/*/*best_recog/text", "logdir/*/*best_recog/score", "reference.txt")
    names = sorted(f.relative_to(folder).as_posix() for p in patterns for f in folder.glob(p))
    lines = [f"{hashlib.sha256((folder / n).read_bytes()).hexdigest()}  {n}\n" for n in names]
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _fetch_lists(url: str, lists: Path, sets: list[Path]) -> None:
    with scratch_folder(lists) as name:
        scratch = Path(name)
        download(url, scratch / "lists.tar.gz")
        try:
            _unpack(scratch / "lists.tar.gz", scratch)
        except (tarfile.TarError, EOFError, BadGzipFile, zlib.error) as error:
            raise AsrlmError("this is not a whole archive", path=url, remedy=TRY_AGAIN) from error
        for folder in sets:
            if set_digest(scratch / folder.name) != SET_DIGESTS[folder.name]:
                cause = f"its {folder.name} differs from the published lists"
                raise AsrlmError(cause, path=url, remedy=TRY_AGAIN)
        for target in (*sets, lists / "LICENSE"):
            if (scratch / target.name).exists():
                (scratch / target.name).replace(target)


def _unpack(archive: Path, folder: Path) -> None:
    """Only plain files with names in `PLACES` are taken, so none can land outside the folder."""
    with tarfile.open(archive, "r:gz") as members:
        for member in members:
            name = member.name.partition("/")[2]  # the top folder is named for the commit
            for pattern, place in PLACES.items():
                match = re.fullmatch(pattern, name)
                if match and member.isfile() and (content := members.extractfile(member)):
                    target = folder / match.expand(place)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file)


def _fetch_books(url: str, text: Path) -> None:
    corpus = text / CORPUS
    if not corpus.exists():
        download(url, corpus, md5=CORPUS_MD5)
    elif md5_of(corpus) != CORPUS_MD5:
        remedy = "Move it away, and fetch again."
        raise AsrlmError("this is not the whole official corpus", path=corpus, remedy=remedy)
    samples = sample_parts(corpus, parts=len(BOOKS), words=BOOK_WORDS, seed=SEED)
    with progress("Writing samples", len(BOOKS)) as advance:
        for name, lines in zip(BOOKS, samples, strict=True):
            if not (text / name).exists():
                write_lines(text / name, lines)
            advance(1)
