import gzip
import json
import random
import tracemalloc

import pytest

import asrlm
from asrlm.formats import files


def sentences(subjects, count, seed):
    """Both sources share their commonest words."""
    choose = random.Random(seed).choice
    return [f"the {choose(subjects)} of the {choose(subjects)}" for _ in range(count)]


def calls(count, seed=0):
    return sentences(["margin", "quarter", "growth", "revenue"], count, seed)


def books(count, seed=0):
    return sentences(["king", "horse", "sea", "growth", "night", "sword"], count, seed)


def hidden():
    lines = calls(100, seed=1) + books(900)
    random.Random(0).shuffle(lines)
    return lines


@pytest.fixture
def select(cli, write, tmp_path):
    """Gives the JSON and the lines written."""
    write("domain.txt", "\n".join(calls(200)))

    def run(*arguments, words=250):
        arguments += ("--like", "domain.txt", "--words", words, "-o", "out.txt", "--json")
        return cli("select", *arguments).json, (tmp_path / "out.txt").read_text().splitlines()

    return run


def test_it_finds_the_domains_lines_in_their_own_order(select, write):
    lines = hidden()
    result, chosen = select(write("general.txt.gz", gzip.compress("\n".join(lines).encode())))
    assert set(chosen) <= set(calls(1000))
    remaining = iter(lines)
    assert all(line in remaining for line in chosen)
    assert (result["words"], result["sentences"], len(chosen)) == (250, 50, 50)
    assert (result["general_words"], result["general_sentences"]) == (5000, 1000)
    assert result["perplexity"] < result["random_perplexity"]


def test_the_perplexity_is_that_of_a_trigram_with_the_domains_vocabulary(select, write):
    held_out = [*calls(30, seed=2), "the dividend"]
    general, test = write("g.txt", "\n".join(hidden())), write("h.txt", "\n".join(held_out))
    result, chosen = select(general, "--held-out", test, words=1000)
    model = asrlm.train_ngram(chosen, vocabulary=set(" ".join(calls(200)).split()))
    expected = asrlm.perplexity(held_out, model).perplexity_without_oov
    assert result["perplexity"] == pytest.approx(expected)


def test_the_held_out_end_of_the_domain_text_chooses_nothing(tmp_path):
    out, domain = tmp_path / "out.txt", calls(90) + ["red fox"] * 10
    result = asrlm.select([*hidden(), "red fox"], like=domain, words=250, out=out)
    assert result.held_out_sentences == 10
    assert "red fox" not in out.read_text()


@pytest.mark.parametrize("form", ["  <s> {1}\t</s> ", "call-{0:04}  {1}"])
def test_lines_stay_as_they_were(form, select, write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 2000)
    _, plain = select(write("plain.txt", "\n".join(hidden())))
    lines = [form.format(at, line.upper()) for at, line in enumerate(hidden())]
    _, chosen = select(write("g.txt", "\r\n\r\n".join(lines)))
    assert set(chosen) <= set(lines)
    assert all(words.upper() in line for words, line in zip(plain, chosen, strict=True))


def test_other_formats_and_mixed_ids_give_their_words(select, write):
    lines = hidden()
    keyed = "\n".join(f"u{at} {line}" for at, line in enumerate(lines[:500]))
    manifest = "\n".join(json.dumps({"text": line}) for line in lines[500:])
    mixed = select(write("a.txt", keyed), write("b.jsonl", manifest))
    assert mixed == select(write("plain.txt", "\n".join(lines)))


def test_a_short_text_is_taken_whole_with_a_note(cli, write, tmp_path):
    like = write("d.txt", "\n".join(calls(20)))
    run = cli("select", write("g.txt", "the sea"), "--like", like, "--words", 9, "-o", "out.txt")
    assert "only 2 of the 9 words" in run.err
    assert (tmp_path / "out.txt").read_text() == "the sea\n"


def test_memory_does_not_grow_with_the_general_text(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 20_000)
    monkeypatch.setenv("ASRLM_JOBS", "1")

    def peak(count):
        general = write("g.txt", "".join(f"the sea name{at}\n" for at in range(count)))
        tracemalloc.start()
        asrlm.select(general, like=calls(200), words=250, out=tmp_path / "out.txt")
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)  # imports
    assert peak(30_000) < 1.2 * peak(6_000)


def test_the_files_of_an_iterator_are_guarded(write, tmp_path):
    general = write("g.txt", "the sea\n")
    with pytest.raises(asrlm.AsrlmError, match="would replace an input"):
        asrlm.select(tmp_path.glob("*.txt"), like=calls(20), words=5, out=general)


@pytest.mark.parametrize(
    ("general", "domain", "options", "message"),
    [
        ("a b", "a a\na a", ["-o", "g.txt"], "would replace an input"),
        ("a b", "a a\na a", ["-o", "d.txt"], "would replace an input"),
        ("a b", "a a\na a", ["--words", "0"], "at least 1"),
        ("a b", "a a", [], "too few to hold any out"),
        ("a b", "a b\nc d", [], "no word occurs twice"),
        ("\n", "a a\na a", [], "g.txt: there is no text"),
        ("<s> </s>", "a a\na a", [], "has no words"),
        (b"a b\n\xff", "a a\na a", [], "g.txt, line 2"),
    ],
)
def test_a_bad_request_is_refused(general, domain, options, message, cli, write, tmp_path):
    inputs = [write("g.txt", general), "--like", write("d.txt", domain)]
    run = cli("select", *inputs, "--words", 5, "-o", "out.txt", *options)
    assert run.status == 2
    assert message in run.err
    assert not (tmp_path / "out.txt").exists()


def test_held_out_sentences_in_the_general_text_flatter_no_model(tmp_path):
    """Each word is one of 50 at random, so only a model that read the answers is far below 50."""
    draw, words = random.Random(0), [f"w{n}" for n in range(50)]
    domain = [" ".join(draw.choices(words, k=20)) for _ in range(100)]
    result = asrlm.select([*books(300), *domain], like=domain, words=2000, out=tmp_path / "o.txt")
    assert domain[-1] in (tmp_path / "o.txt").read_text()
    assert result.perplexity > 40
