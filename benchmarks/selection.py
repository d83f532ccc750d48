"""Whether `select` finds earnings calls that are hidden among books."""

import random
from collections.abc import Iterator

from asrlm.formats.files import read_lines, write_lines
from benchmarks.harness import ASRLM, DATA, WORK, Row, race, run

GIVEN, WORDS = 2_000, 500_000


def hidden_calls() -> Iterator[Row]:
    prepared, domain, general, chosen = (
        WORK / f"{name}.txt" for name in ("calls", "domain", "general", "chosen")
    )
    run([*ASRLM, "prepare", DATA / "earnings/prose.txt.gz", "--case", "upper", "-o", prepared])
    calls = [line for _, line in read_lines(prepared)]
    books = [line for _, line in read_lines(DATA / "librispeech/text/books-1.txt.gz")]
    lines = calls[GIVEN:] + books
    random.Random(0).shuffle(lines)
    write_lines(domain, calls[:GIVEN])
    write_lines(general, lines)

    [ours] = race(
        [*ASRLM, "select", general, "--like", domain, "--words", WORDS, "-o", chosen, "--json"]
    )
    only_in_calls, result = set(calls[GIVEN:]) - set(books), ours.json
    found = sum(len(line.split()) for _, line in read_lines(chosen) if line in only_in_calls)
    share = found / result["words"]
    yield Row(
        f"Select {WORDS:,} of {result['general_words']:,} words",
        ours,
        "",
        "",
        f"{share:.1%} from the calls; perplexity {result['perplexity']:.1f}, "
        f"at random {result['random_perplexity']:.1f}",
        "at least 90%, in under 30 s",
        share >= 0.9 and ours.wall < 30,
    )


JOBS = [hidden_calls]
