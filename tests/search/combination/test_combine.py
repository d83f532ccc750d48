import math
import random
from itertools import permutations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from tests.samples import LN_10, random_sentences

WRITTEN = ["Twenty", "five", "one", "hundred", "uh,", "we're", "We", "are", "fox.", "[noise]", "25"]
TEXTS = st.lists(st.sampled_from(WRITTEN), max_size=6).map(" ".join)
STEPS = st.sampled_from([(), "all", "whisper"])


def combined(*texts, **options):
    return asrlm.combine([{"u1": text} for text in texts], **options).transcripts["u1"]


def votes(*weights, **others):
    named = {f"vote{number}": weight for number, weight in enumerate(weights, 1)}
    return asrlm.Weights(column_weights=named | others)


@pytest.mark.parametrize("texts", list(permutations(["red fox", "red box", "bed fox"])))
def test_the_majority_wins_each_slot_in_any_order(texts):
    assert combined(*texts) == "red fox"


def test_a_recording_that_a_system_lacks_is_an_empty_vote(caplog):
    systems = [{"u1": "a", "u2": "red fox"}, {"u1": "a", "u2": "red"}, {"u1": "a", "u3": "owl"}]
    for order in permutations(systems):
        assert dict(asrlm.combine(order).transcripts) == {"u1": "a", "u2": "red", "u3": ""}
    assert "lacks 'u2', and votes for no words there" in caplog.text


@given(st.tuples(TEXTS, TEXTS), st.integers(1, 3), STEPS)
def test_identical_inputs_combine_to_themselves(texts, count, steps):
    system = dict(zip("ab", texts, strict=True))
    assert dict(asrlm.combine([system] * count, normalise=steps).transcripts) == system


@given(st.lists(TEXTS, min_size=2, max_size=4), STEPS, st.randoms(use_true_random=False))
def test_the_order_of_the_systems_does_not_matter(texts, steps, rng):
    shuffled = rng.sample(texts, len(texts))
    assert combined(*texts, normalise=steps) == combined(*shuffled, normalise=steps)


def test_a_tie_goes_to_the_longer_word():
    assert combined("a red fox", "reed fox") == "a reed fox"


def test_systems_vote_on_what_is_counted_and_keep_their_spelling():
    texts = "Mr. Smith paid $25.", "Mr. Smith played $25.", "mister smyth paid twenty five dollars"
    assert combined(*texts, normalise="whisper") == "Mr. Smith paid $25."
    assert combined("Fox, ran", "Fox. ran", "owls ran") == "Fox, ran"
    assert combined("Fox ran", "fox ran", "owls ran") == "Fox ran"
    assert combined("Fox ran", "fox ran", "owls ran", keep_case=True) == "owls ran"


def test_a_phrase_is_written_whole_or_not_at_all():
    assert combined("We're in", "We're on", "we were on", normalise="whisper") == "We're on"
    assert combined("We're on", "They are on", "They were on", normalise="all") == "They are on"
    assert (
        combined("We're on", "They'll on", "They on", "You're on", normalise="all") == "They are on"
    )


def test_characters_that_won_apart_are_written_without_spaces():
    assert combined("今天天气很号 ok", "今天天汽很好 ok", "金天天气很好 ok") == "今天天气很好 ok"
    assert combined("a fot ran", "a box ran", "a fix ran", error_unit="char") == "a fox ran"


def test_lists_pair_in_order_or_are_refused():
    assert list(asrlm.combine([["a", "b"], ["a", "b"]]).transcripts.values()) == ["a", "b"]
    with pytest.raises(asrlm.AsrlmError, match="differ in length"):
        asrlm.combine([["a", "b"], ["b"]])


def test_the_total_is_the_weighted_sum_of_the_terms(model_m):
    columns = {"vote1": 2.0, "vote3": 0.5, "empty": -0.25, "lone": -0.125, "length": 0.1}
    weights = asrlm.Weights(lm_weights=(0.1,), word_bonus=0.3, column_weights=columns)
    systems = [{"u1": text} for text in ("red fox", "bed fox too", "bed fox")]
    best = asrlm.combine(systems, lm=model_m, weights=weights).best["u1"]
    slots = (2 - 0.125) + 3.5 + (2.5 - 2 * 0.25)
    assert best.text == "red fox"
    assert best.score == pytest.approx(slots + 0.2 * math.log(3) + 0.6 - 0.09 * LN_10)


def test_each_term_can_turn_a_vote(model_m):
    assert combined("red", "bed", "bed", weights=votes(2.1)) == "red"
    assert combined("a red", "a", "a", weights=votes(empty=-0.6)) == "a red"
    assert combined("a a", "a", "a", weights=votes(repeats=1.1)) == "a a"
    fused = asrlm.Weights(lm_weights=(1.0,))
    assert combined("red fox", "red box", "red box", lm=model_m, weights=fused) == "red fox"
    assert combined("red fox", "red box", "red box", hot_words=["fox"]) == "red fox"


def noisy(references, rate, seed):
    rng = random.Random(seed)
    return {
        utterance: " ".join(w if rng.random() > rate else f"x{w[1:]}" for w in text.split())
        for utterance, text in references.items()
    }


def test_tuning_trusts_the_good_system_whatever_its_place_and_calibrates():
    def made(seed):
        said = {f"u{n}": text for n, text in enumerate(random_sentences(seed, 400, 50))}
        return said, [noisy(said, rate, seed + n) for n, rate in enumerate([0.4, 0.02, 0.4])]

    (dev_ref, dev), (ref, test) = made(0), made(10)
    result = asrlm.combine(test, dev=dev, dev_ref=dev_ref, ref=ref, times=True)
    assert result.evaluation.wer < 0.03 < 0.1 < result.evaluation.first_pass_wer
    turned = asrlm.combine(test[1:] + test[:1], dev=dev[1:] + dev[:1], dev_ref=dev_ref)
    assert dict(turned.transcripts) == dict(result.transcripts)
    chances = [word.posterior for words in result.words.values() for word in words]
    assert sum(chances) / len(chances) == pytest.approx(1 - result.evaluation.wer, abs=0.01)


def test_the_bonus_of_hot_words_is_tuned_on_the_disputes():
    """One system makes the name up everywhere, and the default bonus outweighs the others."""
    said = {f"u{number}": "the red owl" for number in range(100)}
    systems = [said, said, dict.fromkeys(said, "the red kaldi")]
    assert asrlm.combine(systems, hot_words=["kaldi"]).transcripts["u1"] == "the red kaldi"
    tuned = asrlm.combine(systems, hot_words=["kaldi"], dev=systems, dev_ref=said)
    assert dict(tuned.transcripts) == said


def test_with_nothing_to_tune_on_the_votes_stay_equal():
    same = [{"u1": "red"}] * 2
    result = asrlm.combine(same, dev=same, dev_ref={"u1": "bed"})
    assert (result.weights.column_weights["vote2"], result.transcripts["u1"]) == (1, "red")
    biased = asrlm.combine(same, dev=same, dev_ref={"u1": "bed"}, hot_words=["owl"])
    assert biased.weights.column_weights["hot_words"] == 8


def test_an_hour_with_a_system_that_skips_ten_minutes():
    said = " ".join(random_sentences(0, 2500, 500)).split()
    systems = [
        " ".join("x" if at % 30 == 10 * n else w for at, w in enumerate(said)) for n in range(3)
    ]
    assert combined(*systems, " ".join(said[:3000] + said[4500:])).split() == said


class TestFiles:
    @pytest.fixture(autouse=True)
    def files(self, write):
        write("a.txt", "u1 red fox\nu2 an owl\n")
        write("b.ctm", "u1 A 0.5 0.25 red 0.9\nu1 A 1.0 0.5 box 0.4\nu2 A 2.0 1.0 owl 1\n")
        write("c/u1.srt", "1\n00:00:00,000 --> 00:00:02,000\nbed fox\n")
        write("c/u2.txt", "an\nowl\n")
        write("ref.txt", "u1 red fox\nu2 the owl\n")

    def test_formats_mix_and_the_result_is_printed_written_or_scored(self, cli):
        assert cli("combine", "a.txt", "b.ctm", "c").out == "u1 red fox\nu2 an owl\n"
        assert cli("combine", "c", "b.ctm", "a.txt", "-o", "out.trn").out == ""
        assert Path("out.trn").read_text() == "red fox (u1)\nan owl (u2)\n"
        result = cli("combine", "a.txt", "b.ctm", "c", "--ref", "ref.txt", "--json").json
        assert (result["errors"], result["failures"]) == (1, {})
        assert result["best"]["u1"] == {"text": "red fox", "score": 4}

    def test_a_ctm_has_the_times_of_any_system_and_confidences_from_the_votes(self, cli):
        cli("combine", "a.txt", "b.ctm", "c", "-o", "out.ctm")
        rows = [line.split() for line in Path("out.ctm").read_text().splitlines()]
        times = [("0.50", "0.25"), ("1.00", "0.50"), ("0.00", "0.00"), ("2.00", "1.00")]
        assert [tuple(row[2:4]) for row in rows] == times
        red, fox, an, owl = (float(row[5]) for row in rows)
        assert red == fox == an == pytest.approx(1 / (1 + math.exp(0.7 - 0.6 * 1)), abs=1e-3)
        assert owl > 0.95

    def test_saved_weights_give_the_same_ctm(self, cli):
        systems, dev = ["a.txt", "b.ctm"], ["--dev", "a.txt", "--dev", "b.ctm"]
        cli(
            "combine",
            *systems,
            *dev,
            "--dev-ref",
            "ref.txt",
            "--save-weights",
            "w.json",
            "-o",
            "1.ctm",
        )
        cli("combine", *systems, "--weights", "w.json", "-o", "2.ctm")
        assert asrlm.read_weights("w.json").calibration
        assert Path("1.ctm").read_text() == Path("2.ctm").read_text()

    def test_lone_recordings_pair_whatever_their_names(self, cli, write):
        files = [
            write(f"{n}.vtt", f"WEBVTT\n\n00:00.000 --> 00:01.000\n{t}\n")
            for n, t in enumerate(["red box", "bed fox"])
        ]
        files += [write("2.txt", "red\nfox\n")]
        assert {cli("combine", *order).out for order in permutations(files)} == {"0 red fox\n"}
        assert cli("combine", *files, "--ref", "c/u1.srt", "--json").json["errors"] == 1

    def test_lines_with_no_ids_pair_in_order(self, cli, write):
        texts = "red fox\nred owl\n", "red box\nred owl\n", "bed fox\nbed owl\n"
        files = [write(f"{n}.txt", text) for n, text in enumerate(texts)]
        assert cli("combine", *files).out == "1 red fox\n2 red owl\n"
        assert "1 lines for 2" in cli("combine", *files, write("short.txt", "red fox\n")).err

    def test_a_manifests_references_do_not_vote(self, cli, write):
        line = '{"audio_filepath": "u1.wav", "text": "red fox", "pred_text": "bed box"}\n'
        manifest = write("m.json", line)
        assert cli("combine", manifest, manifest).out == "u1 bed box\n"

    def test_segments_are_joined_when_asked(self, cli, write):
        cut = write("cut.txt", "u1-2 fox\nu1-1 red\nu2-1 owl\n")
        stm = write("ref.stm", "u1 A x 0.0 1.0 red\nu1 A x 1.0 2.0 fox\nu2 A x 0.0 4.0 owl\n")
        assert "--join recording" in cli("combine", cut, "b.ctm", "c").err
        run = cli("combine", cut, "b.ctm", "c", "--join", "recording", "--ref", stm, "--json")
        assert (run.json["errors"], run.json["reference_words"]) == (0, 3)

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("other.txt", "system 3 shares no recording with the others: it has 'v1'"),
            ("--dev a.txt --dev-ref ref.txt", "2 system(s), but 1 dev set(s)"),
            ("--dev a.txt --dev a.txt", "the dev set has no references"),
            ("--dev-ref ref.txt", "no dev set"),
            ("--ref other.txt", "no reference in other.txt"),
            ("--lm m.arpa", "1 language model(s), but 0 LM weight(s)"),
            ("--column-weight vote3=1", "unknown score column 'vote3'"),
            ("-o c/u2.txt", "would replace an input"),
        ],
    )
    def test_bad_input_is_refused(self, cli, write, model_m, arguments, cause):
        write("other.txt", "v1 red fox\n")
        run = cli("combine", "a.txt", "c", *arguments.split())
        assert (run.status, cause in run.err) == (2, True), run.err


@pytest.mark.parametrize("systems", ["a.txt", {"u1": "red"}, []])
def test_systems_come_in_a_list(systems):
    with pytest.raises(asrlm.AsrlmError, match="Give a list"):
        asrlm.combine(systems)


@given(st.randoms(use_true_random=False))
def test_with_a_trigram_the_search_finds_the_best_total(rng):
    """The systems differ only in substitutions, so the slots are known."""
    slots = [[f"w{2 * at + (rng.random() < 0.2)}" for _ in range(3)] for at in range(7)]
    text = [" ".join(f"w{2 * at + rng.randrange(2)}" for at in range(7)) for _ in range(8)]
    model = asrlm.train_ngram(text, order=3, smoothing="witten-bell", keyed=False)
    ways = list(product(*map(sorted, map(set, slots))))
    totals = [sum(map(list.count, slots, way)) for way in ways] + 2 * model.score(
        list(map(" ".join, ways))
    )
    systems = [{"u1": " ".join(words)} for words in zip(*slots, strict=True)]
    best = asrlm.combine(systems, lm=model, weights=asrlm.Weights(lm_weights=(2.0,))).best["u1"]
    assert best.score == pytest.approx(max(totals))
