"""A tiny LibriSpeech, in the layouts of the real downloads."""

import gzip
import io
import json
import tarfile
from itertools import product
from pathlib import Path

RANK = "logdir/output.1/1best_recog"
SPEAKERS = {  # 9 comes before 10 by number, and after it by name
    "dev-clean": [1, 2],
    "dev-other": [3, 4],
    "test-clean": [9, 10],
    "test-other": [5, 6],
    "train-clean-100": [7, 8],
}
COMMON, RARE = ["the", "red"], ["owl", *map("".join, product("bcdfg", "aeiou", "klmnp"))]
LINES = [f"THE {RARE[number % 25].upper()} {number:03} RED" for number in range(500)]
CORPUS = gzip.compress("\n".join(LINES).encode())
VOCABULARY = b"OWL\nRED\nTHE\n"


def utterances(name):
    return [f"{speaker}-{speaker}00-{n:04}" for speaker in SPEAKERS[name] for n in range(2)]


def text_of(utterance):
    return "THE RED OWL" if utterance.endswith("0") else "RED"


def keyed(ids, text=text_of):
    return "".join(f"{utterance} {text(utterance)}\n" for utterance in ids).encode()


def lists_of(name):
    """The files of a set of lists, in order of name."""
    ids = utterances(name.replace("_", "-"))
    return {
        f"{RANK}/score": keyed(ids, lambda utterance: "tensor(-1.5)"),
        f"{RANK}/text": keyed(ids, lambda utterance: "THE RED"),
        "reference.txt": keyed(ids),
    }


SETS = ["dev_clean", "dev_other", "test_clean", "test_other"]
LISTS = {f"{name}/{file}": content for name in SETS for file, content in lists_of(name).items()}


def archive(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1) as members:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            members.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def repository(lists):
    """An archive as GitHub makes one, with files given by their place under nbest/."""

    def name_of(place):
        if place.endswith("/reference.txt"):
            return f"ground_truth/{Path(place).parent}/text"
        return f"inference/{place}".replace("/sclite/", "/score_wer/") if "/" in place else place

    return archive({f"repository-commit/{name_of(p)}": content for p, content in lists.items()})


def audio_of(name, sound=str.encode):
    """The files of a set, with `sound(utterance)` in each FLAC file."""
    files = {}
    for utterance in utterances(name):
        speaker, chapter, _ = utterance.split("-")
        folder = f"{name}/{speaker}/{chapter}"
        files[f"{folder}/{utterance}.flac"] = sound(utterance)
        text = f"{folder}/{speaker}-{chapter}.trans.txt"
        files[text] = files.get(text, b"") + keyed([utterance])
    return files


def audio_archive(name, sound=str.encode):
    files = {"README.TXT": b"", **audio_of(name, sound)}
    return archive({f"LibriSpeech/{place}": content for place, content in files.items()})


def hot_words():
    """Each text that fetching makes, by its place under hot-words/."""
    texts = {"common-words.txt.gz": sorted(COMMON), "rare-words.txt.gz": RARE}
    for name in ("test_clean", "test_other"):
        ids = sorted(utterances(name.replace("_", "-")))
        records = [{"utterance": utterance, "phrases": ["bak", "owl"]} for utterance in ids]
        texts[f"{name}.jsonl.gz"] = list(map(json.dumps, records))
        for system, text in ("baseline", ""), ("fusion", "red owl"):
            texts[f"published/{name}.{system}.txt.gz"] = [f"{u} {text}" for u in ids]
    return {place: "".join(f"{line}\n" for line in lines) for place, lines in texts.items()}


def as_published(texts):
    """Those texts as Le et al. keep them: under their names, in tables, and not in order."""
    files = {"all_rare_words.txt": texts["rare-words.txt.gz"].splitlines()}
    files["common_words_5k.txt"] = texts["common-words.txt.gz"].splitlines()[::-1]
    for name in ("clean", "other"):
        records = map(json.loads, texts[f"test_{name}.jsonl.gz"].splitlines()[::-1])
        files[f"test-{name}.biasing_100.tsv"] = [
            f'{r["utterance"]}\tthe text\t["text"]\t{json.dumps(r["phrases"])}' for r in records
        ]
        for system, theirs in (
            ("baseline", "b1.rnnt_baseline"),
            ("fusion", "s2.b1+wfst.biasing_100"),
        ):
            lines = texts[f"published/test_{name}.{system}.txt.gz"].splitlines()[::-1]
            files[f"test-{name}.{theirs}.tsv"] = [line.replace(" ", "\t", 1) for line in lines]
    return {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in files.items()}
