"""Parsing beside NLTK, and a grammar as the model that scores long hypotheses."""

import json
import math
import sys
import time
from pathlib import Path

import asrlm
from asrlm.formats.grammars import read_grammar
from asrlm.models.grammar.model import GrammarModel
from benchmarks.harness import ASRLM, DATA, PEERS, WORK, Row, at_most, check_same, race

GRAMMARS = DATA / "formats/grammars"
DEMO_GRAMMAR = Path(asrlm.__file__).parent / "demo/grammar.pcfg"


def atis():
    lines = (GRAMMARS / "atis_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(" : ") for line in lines if line[:1].isdigit()]
    text, grammar = WORK / "atis.txt", GRAMMARS / "atis.cfg"
    text.write_text("".join(f"{sentence}\n" for _, sentence in cases), "latin-1")
    peer = [sys.executable, PEERS / "nltk_parse.py", grammar, text]
    ours, default, fastest = race(
        [*ASRLM, "grammar", "parse", grammar, text, "--encoding", "latin-1", "--json"],
        [*peer, "ChartParser"],
        [*peer, "LeftCornerChartParser"],
    )
    published = [int(count) for count, _ in cases]
    check_same("the counts", [sentence["parses"] for sentence in ours.json["sentences"]], published)
    check_same("the counts", default.json, published)
    check_same("the counts", fastest.json, published)
    job = f"Parse {len(cases)} ATIS sentences"
    yield at_most(job, ours, "NLTK's ChartParser", default, 0.1)
    yield at_most(job, ours, "NLTK's LeftCornerChartParser", fastest, 1)


def long_hypotheses():
    """The grammar accepts all ten, and they part at the sixth word, so each is parsed in full."""
    cities = ["boston", "rome", "oslo", "lima", "cairo", "paris", "reno", "delhi", "rio", "miami"]
    texts = [
        f"i need a flight to {city} {f'through {city} ' * 7}{'on friday next week ' * 5}".strip()
        for city in cities
    ]
    check_same("the length", {len(text.split()) for text in texts}, {40})
    start = time.perf_counter()
    scores = GrammarModel(read_grammar(DEMO_GRAMMAR)).score(texts)
    seconds = time.perf_counter() - start
    check_same("acceptance", all(map(math.isfinite, scores)), True)
    job = "Score ten 40-word hypotheses under the demo grammar"
    yield Row(
        f"{job}, reading it included", "", "", "", f"{seconds:.2f} s", "under 1 s", seconds < 1
    )

    rows = [{"utterance": "u1", "text": text, "scores": {"acoustic": 0}} for text in texts]
    (WORK / "long.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    command = [*ASRLM, "rescore", WORK / "long.jsonl"]
    ours, bare = race([*command, "--lm", DEMO_GRAMMAR, "--lm-weight", 1], command)
    result = f"{ours.wall:.2f} s", "under 1 s", ours.wall < 1
    yield Row(f"{job}, as a whole command", ours, "the same with no model", bare, *result)


JOBS = [atis, long_hypotheses]
