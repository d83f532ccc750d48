"""Alternations, optional words and fragments, against NIST's sclite and against brute force."""

import random
import re
import shutil
import subprocess

import jiwer
import pytest

import asrlm
from asrlm.core import limits
from asrlm.metrics.networks import STRICT, align_networks

KEYS = ("matches", "substitutions", "deletions", "insertions")
PLAIN = ["a", "b", "ab", "ba", "A"]
MARKED = [*PLAIN, "(a)", "(ab)", "a-", "-a", "(b-)"]
LENIENT = ("--optional-words", "--fragments")


def counts(record):
    return tuple(record[key] for key in KEYS)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "expected"),
    [
        ("csrnab.ref", "csrnab.hyp", (), (1263, 131, 12, 26)),
        ("lvc_ref.stm", "lvc_hyp.ctm", (), (1013, 540, 226, 171)),
        ("tests.ref", "tests.hyp", LENIENT, (178, 75, 13, 33)),
    ],
)
def test_sclites_own_tests(reference, hypothesis, options, expected, shared, cli):
    files = [shared / "formats/sclite" / name for name in (reference, hypothesis)]
    assert counts(cli("wer", *files, "--align", "sclite", *options, "--json").json) == expected


def test_each_speaker_of_the_timed_test_has_sclites_counts(shared, cli):
    folder = shared / "formats/sclite"
    rows = re.findall(r"\| (\d+-[ab]) \|[^|]*\|([^|]*)", (folder / "test3.raw").read_text())
    files = folder / "lvc_ref.stm", folder / "lvc_hyp.ctm"
    ours = cli("wer", *files, "--align", "sclite", "--by", "speaker", "--json").json["by_speaker"]
    expected = {speaker: tuple(map(int, cells.split()[:4])) for speaker, cells in rows}
    assert {speaker: counts(record) for speaker, record in ours.items()} == expected


def draw(rng, words, longest, depth=2):
    """A text with alternations, and all of its readings."""
    parts, readings = [], [[]]
    for _ in range(rng.randint(0, longest)):
        if depth and rng.random() < 0.25:
            branches = [draw(rng, words, 2, depth - 1) for _ in range(rng.randint(2, 3))]
            parts.append("{ " + " / ".join(text or "@" for text, _ in branches) + " }")
            endings = [reading for _, options in branches for reading in options]
        else:
            parts.append(rng.choice(words))
            endings = [[parts[-1]]]
        readings = [start + end for start in readings for end in endings]
    return " ".join(parts), readings


def trn(texts):
    return "".join(f"{text} (s-{number})\n" for number, text in enumerate(texts))


def sclite(*arguments):
    """Each utterance's counts."""
    if not shutil.which("sctk"):
        pytest.skip("needs sclite (apt install sctk)")
    command = ["sctk", "sclite", *map(str, arguments), "-o", "pralign", "stdout", "-f", "0"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"id: \((.*)\)\n(?:.*\n)*?Scores: \(#C #S #D #I\) (.*)", report)
    return {utterance: tuple(map(int, cells.split())) for utterance, cells in rows}


def ours(cli, *arguments):
    run = cli("wer", *arguments, "--align", "sclite", "--by", "utterance", "--json")
    return {utterance: counts(record) for utterance, record in run.json["by_utterance"].items()}


@pytest.mark.parametrize(
    ("words", "depth", "theirs", "options"),
    [
        (PLAIN, 0, (), ()),
        (MARKED, 2, (), ()),
        (MARKED, 2, ("-D",), LENIENT[:1]),
        (MARKED, 2, ("-F",), LENIENT[1:]),
        (MARKED, 2, ("-D", "-F"), LENIENT),
    ],
)
def test_random_pairs_get_the_counts_of_sclite(words, depth, theirs, options, write, cli):
    rng = random.Random(5)
    ref, hyp = (
        write(name, trn(draw(rng, words, 7, depth)[0] for _ in range(600)))
        for name in ("r.trn", "h.trn")
    )
    assert ours(cli, ref, hyp, *options) == sclite("-r", ref, "-h", hyp, "-i", "spu_id", *theirs)


def test_random_timed_words_fall_into_the_segments_of_sclite(write, cli):
    rng, stm, ctm = random.Random(5), [], []
    for recording in range(10, 40):
        ends = sorted(rng.sample(range(40), 10))
        for start, end in zip(ends[::2], ends[1::2], strict=True):
            text = (
                "IGNORE_TIME_SEGMENT_IN_SCORING" if rng.random() < 0.2 else draw(rng, PLAIN, 5)[0]
            )
            stm.append(f"r{recording} a s{recording} {start / 4} {end / 4} {text}\n")
        for start in sorted(rng.sample(range(44), 15)):
            ctm.append(f"r{recording} a {start / 4} {rng.randint(1, 4) / 4} {rng.choice(PLAIN)}\n")
    ref, hyp = write("r.stm", "".join(stm)), write("h.ctm", "".join(ctm))
    assert ours(cli, ref, hyp) == sclite("-r", ref, "stm", "-h", hyp, "ctm")


def test_the_default_alignment_has_the_fewest_errors_of_any_readings(write, cli):
    rng = random.Random(7)
    pairs = [[draw(rng, PLAIN[:4], 4, 1) for _ in "rh"] for _ in range(150)]
    ref, hyp = (write(f"{side}.trn", trn(pair[side][0] for pair in pairs)) for side in (0, 1))
    records = cli("wer", ref, hyp, "--by", "utterance", "--json").json["by_utterance"]

    def distance(said, heard):
        if not (said and heard):
            return len(said) + len(heard)
        result = jiwer.process_words(" ".join(said), " ".join(heard))
        return result.substitutions + result.deletions + result.insertions

    fewest = [min(distance(r, h) for r in rs for h in hs) for (_, rs), (_, hs) in pairs]
    assert [record["errors"] for record in records.values()] == fewest


@pytest.mark.parametrize("method", ["minimum", "sclite"])
def test_a_network_with_no_markup_aligns_as_flat_arrays_do(method):
    rng = random.Random(3)
    for _ in range(100):
        said, heard = (draw(rng, PLAIN, 8, 0)[0] for _ in "rh")
        steps = align_networks(said.split(), heard.split(), method, STRICT).operations
        flat = [word.operation[0] for word in asrlm.align(said, heard, align=method)]
        assert ["msdi"[step] for step in steps] == flat


def test_optional_words_and_fragments_are_ordinary_unless_asked_for():
    pair = "the (uh) fi- swims", "the fish swims"
    assert asrlm.wer(*pair).errors == 2
    assert asrlm.wer(*pair, fragments=True).errors == 1
    lenient = asrlm.wer(*pair, fragments=True, optional_words=True)
    assert (lenient.errors, lenient.matches) == (0, 4)


def test_a_pair_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "NETWORK_CELLS", 8)
    with pytest.raises(asrlm.AsrlmError, match="3 and 3 words"):
        asrlm.wer("a (b) c", "a b c", optional_words=True)
