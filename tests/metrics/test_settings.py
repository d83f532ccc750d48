import random

import kaldialign
import pytest
from whisper_normalizer.english import EnglishTextNormalizer

import asrlm
from asrlm import AsrlmError, Transcripts
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.settings import ScoringSettings

ALL, WHISPER = {"normalise": "all"}, {"normalise": "whisper"}


@pytest.mark.parametrize(
    ("said", "heard", "options", "errors", "units"),
    [
        (
            "MISTER SMITH PAID TWENTY DOLLARS FOR THE COLOUR",
            "Mr. Smith paid $20 for the color.",
            WHISPER,
            0,
            7,
        ),
        ("don\u2019t", "do not", WHISPER, 0, 2),
        ("he said 'stop' to O'Donnell", "he said stop to odonnell", ALL, 0, 5),
        ("John's book", "john is book", ALL, 2, 2),
        ("It's so, we've won't ain't", "it is so we have will not aint", ALL, 0, 8),
        ("red fox", "red,fox", ALL, 0, 2),
        ("1.5 -5 15%", "15 5 15", ALL, 3, 3),
        ("1,000 in the U.S.", "1000 in the US", ALL, 0, 4),
        ("İzmir", "izmir", {}, 0, 1),
        ("İzmir", "izmir", ALL, 0, 1),
        ("maße", "masse", {}, 1, 1),
        ("STRASSE", "straße", {}, 0, 1),
        ("IŞIK", "\u0131ş\u0131k", {"language": "tr"}, 0, 1),
        ("IŞIK,", "\u0131ş\u0131k", {"language": "tr-TR", **ALL}, 0, 1),
        ("\u0131ş\u0131k", "işik", {"language": "tr"}, 1, 1),
        ("Red fox", "red fox", {"keep_case": True}, 1, 2),
        ("Can't, Red", "Can not red", {"keep_case": True, **ALL}, 1, 3),
        ("今天 天气 很 好", "今天天气很好", {}, 0, 6),
        ("今天 天气 很 好", "今天天气很好", {"error_unit": "word"}, 4, 4),
        ("我用iPhone", "我 用 iphones", {}, 1, 3),
        ("오늘 날씨", "오늘 날", {}, 1, 2),
        ("red fox", "redbox", {"error_unit": "char"}, 1, 6),
        ("(uh) red", "red", {"error_unit": "char", "optional_words": True}, 0, 5),
        ("a [NOISE] b", "a @reject@ b", {"ignore": "[noise],@reject@"}, 0, 2),
        ("Uh, reject", "@reject@ reject", {"ignore": ["uh", "@reject@"], **ALL}, 0, 1),
        ("White paper", "whitepaper", {"merge_compounds": True}, 0, 2),
        ("White paper", "whitepaper", {"merge_compounds": True, "keep_case": True}, 2, 2),
    ],
)
def test_what_counts(said, heard, options, errors, units):
    result = asrlm.wer(said, heard, **options)
    assert (result.errors, result.reference_words) == (errors, units)
    texts = Corpus.of([heard, said])
    counted = ScoringSettings(**options).pair_errors(Transcripts.of({"u": said}), ["u", "u"], texts)
    assert counted.tolist() == [errors, 0]


def test_texts_that_count_alike_have_equal_units():
    units = ScoringSettings(normalise="all").units(Corpus.of(["Red, 狐狸!", "red 狐 狸", "red"]))
    assert list(units) == ["red 狐 狸", "red 狐 狸", "red"]


def test_settings_that_count_alike_are_equal():
    typed = ScoringSettings(normalise="tags, hyphens", ignore="Um,uh", language="EN-us")
    assert {typed} == {ScoringSettings(normalise=["hyphens", "tags"], ignore=["uh", "um"])}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "de", **WHISPER}, "It serves: en"),
        ({"keep_case": True, **WHISPER}, "lower case"),
        ({"error_unit": "letter"}, "word, char, mixed"),
        ({"error_unit": "char", "fragments": True}, "It serves: word, mixed"),
        ({"merge_compounds": True, "optional_words": True}, "compounds"),
        ({"language": "Turkish"}, "ISO 639"),
        ({"ignore": "uh um"}, "commas"),
    ],
)
def test_what_cannot_be_served_is_refused(options, message):
    with pytest.raises(AsrlmError, match=message):
        asrlm.wer("a", "a", **options)


def test_a_space_is_no_character_in_a_script_that_has_none():
    assert asrlm.cer("今天 天气 很 好", "今天天气很好").character_errors == 0
    assert asrlm.cer("a b 好", "ab好").character_errors == 1


def test_the_settings_reach_into_alternations(write):
    ref = write("r.trn", "{ 你好 / Hi } uh white paper (u1)")
    options = {"ignore": "uh", "merge_compounds": True, "keep_case": True}
    assert asrlm.wer(ref, {"u1": "你 好 whitepaper"}, **options).errors == 0
    assert asrlm.wer(ref, {"u1": "hi whitepaper"}, **options).errors == 1


def test_the_command_names_its_unit(write, cli):
    files = write("r", "u1 red fox"), write("h", "u1 redbox")
    result = cli("wer", *files, "--error-unit", "char", "--cer", "--json").json
    assert (result["error_unit"], result["errors"], result["character_errors"]) == ("char", 1, 2)
    assert "1 errors in 6 characters" in cli("wer", *files, "--error-unit", "char").out


def test_compounds_are_counted_as_kaldialign_counts_them():
    draw = random.Random(0)

    def sentence():
        return [
            "".join(draw.choices("aé", k=draw.randint(1, 4))) for _ in range(draw.randint(0, 9))
        ]

    pairs = [(sentence(), sentence()) for _ in range(3000)]
    sides = [Transcripts.of({str(i): p[side] for i, p in enumerate(pairs)}) for side in (0, 1)]
    aligned = ScoringSettings(merge_compounds=True).aligned(*sides)
    expected = [kaldialign.edit_distance(*pair, merge_compounds=True) for pair in pairs]
    assert aligned.alignments.errors.tolist() == [counts["total"] for counts in expected]
    assert aligned.word_errors().reference_words == sum(counts["ref_len"] for counts in expected)
    assert aligned.word_errors().errors < ScoringSettings().aligned(*sides).word_errors().errors
    for row, (said, heard) in enumerate(pairs):
        words = list(aligned.words(row))
        assert [word.reference for word in words if word.reference] == said
        assert "".join(word.hypothesis or "" for word in words) == "".join(heard)
        assert all((word.operation == "match") == (word[1] == word[2]) for word in words)


def test_earnings_calls_are_normalised_as_whisper_normalizer_does(shared):
    calls, referee = shared / "earnings/test", EnglishTextNormalizer()
    sides = [asrlm.read_transcripts(calls / name) for name in ("reference", "google")]
    for side in sides:
        units = ScoringSettings(**WHISPER).units(side.texts)
        assert list(units) == [referee(text).strip() for text in side.texts]
    result = asrlm.wer(calls / "reference", calls / "google", **WHISPER)
    assert (result.reference_words, round(100 * result.wer, 2)) == (95_859, 14.78)


@pytest.mark.parametrize("mark", "\u00ad\u200b\u200f\u202b\ufeff")
def test_what_cannot_be_seen_is_no_error(mark):
    result = asrlm.wer([f"{mark}red {mark} fo{mark}x"], ["red fox"])
    assert (result.errors, result.reference_words) == (0, 2)


def test_a_filler_is_dropped_where_no_spaces_part_it():
    result = asrlm.wer("嗯今天那个很好", "今天很好", ignore="嗯,那个")
    assert (result.errors, result.reference_words) == (0, 4)
