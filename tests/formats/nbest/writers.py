"""One set of lists, written as each toolkit would write it: file name -> text."""

import json
import math

LN_10, BYTELOG, SPHINX = math.log(10), 1024 / 10000.5, 1024 * math.log(1.0001)

# Text, acoustic score and old LM score, as natural logs.
LISTS = {
    "a-1": [("fox red", -9.0, -1.0), ("red fox", -8.0, -4.0), ("", -13.0, -2.0)],
    "b_2": [("red owl", -20.0, -2.0), ("café", -21.5, -3.0), ("red fox", -20.0, -7.0)],
}
ROWS = [(u, rank, *row) for u, rows in LISTS.items() for rank, row in enumerate(rows, 1)]


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def per_utterance(suffix, line, header=()):
    return {f"d/{u}{suffix}": lines([*header, *(line(*r) for r in LISTS[u])]) for u in LISTS}


def timed(text, acoustic, lm):
    """The first word has the acoustic score and a phone; the end marker has the LM score."""
    tokens = []
    for n, word in enumerate(["<s>", *text.split(), "</s>"]):
        g, a = (lm if word == "</s>" else 0) / BYTELOG, (0 if n else acoustic) / BYTELOG
        tokens.append(f"{word} ( st: {n}.00 et: {n + 1}.00 g: {g:.0f} a: {a:.0f} )")
        tokens.append(f"ph ( st: {n}.50 et: {n + 1}.00 g: 0 a: -77 )")
    return f"({(acoustic + lm) / BYTELOG:.0f}) {' '.join(tokens)}"


def vosk(rows):
    alternatives = [{"confidence": a + lm, "text": text} for text, a, lm in rows]
    return json.dumps({"alternatives": alternatives}, indent=2, ensure_ascii=False)


def table(delimiter, header):
    return lines([header, *(delimiter.join(map(str, (u, *row))) for u, _, *row in ROWS)])


WITH_TWO_COLUMNS = {
    "jsonl": {
        "l.jsonl": lines(
            json.dumps({"utterance": u, "text": text, "scores": {"acoustic": a, "old_lm": lm}})
            for u, _, text, a, lm in ROWS
        )
    },
    "kaldi": {
        "d/text": lines(f"{u}-{rank} {text}" for u, rank, text, _, _ in ROWS),
        "d/ac_cost": lines(f"{u}-{rank} {-a}" for u, rank, _, a, _ in ROWS),
        "d/lm_cost": lines(f"{u}-{rank} {-lm}" for u, rank, _, _, lm in reversed(ROWS)),
    },
    "srilm": per_utterance(
        ".score", lambda t, a, lm: f"{a / LN_10} {lm / LN_10} {len(t.split())} <s> {t} </s>"
    ),
    "srilm 2.0": per_utterance("", timed, ["NBestList2.0"]),
    "csv": {"l.csv": table(",", "utterance,text,acoustic,old_lm")},
    "csv tabs": {"l.tsv": table("\t", "id\thyp\tam_score\tlm_score")},
}
WITH_ONE_SCORE = {
    "espnet": {
        f"d/{rank}best_recog/{name}": lines(
            f"{u} {text if name == 'text' else f'tensor({a + lm})'}"
            for u, r, text, a, lm in ROWS
            if r == rank
        )
        for rank in (1, 2, 3)
        for name in ("text", "score")
    },
    "srilm 1.0": per_utterance(
        ".nbest", lambda t, a, lm: f"({(a + lm) / BYTELOG:.0f}) {t}", ["NBestList1.0"]
    ),
    "nemo": {
        "l.tsv": lines(f"{text}\t{a + lm}" for _, _, text, a, lm in ROWS),
        "l.json": lines(
            json.dumps({"audio_filepath": f"/x/{u}.wav", "text": "red"}) for u in LISTS
        ),
    },
    "vosk": {f"d/{u}.json": vosk(rows) for u, rows in LISTS.items()},
    "pocketsphinx": per_utterance(".hyp", lambda t, a, lm: f"{t} {(a + lm) / SPHINX:.0f}"),
    "mlm": {
        "l.json": json.dumps(
            {
                u: {
                    f"hyp_{r}": {"score": a + lm, "text": f" {t}"}
                    for v, r, t, a, lm in ROWS
                    if v == u
                }
                | {"ref": "red"}
                for u in LISTS
            },
            indent=1,
        )
    },
}
WITHOUT_SCORES = {
    "hyporadise": {
        "l.json": json.dumps(
            [
                {"input": [t or "<UNK>" for t, *_ in rows], "output": "red"}
                for rows in LISTS.values()
            ]
        )
    }
}
EVERY_FORMAT = WITH_TWO_COLUMNS | WITH_ONE_SCORE | WITHOUT_SCORES


def saved(files, write):
    """Write the files, and give the path that a user would name."""
    paths = [write(name, content) for name, content in files.items()]
    name = next(iter(files))
    return paths[0].parents[name.count("/") - 1] if "/" in name else paths[0]
