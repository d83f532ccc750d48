import gzip
import json

import pytest

import asrlm
from asrlm import AsrlmError
from asrlm.formats.sources import open_text

SRT = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}- The <i>boat</i>\n\n"
SRT += "2\n00:00:02,000 --> 00:00:03,000\nANN: left at\n5\n"
VTT = """\
WEBVTT - a title
Kind: captions

NOTE made by
a tool

STYLE
::cue { color: red }

second
00:02.000 --> 00:03.000 align:start
left&nbsp;at <00:02.500>5

00:01.000 --> 00:02.000
<v Ann Lee>The <c.loud>boat</c></v>
"""
NLP = "token|speaker|ts|endTs|punctuation\nThe|1|||\nboat|1|||\nleft|2|||\nat|2|||\n5|2|||\n"
PARTS = [{"id": 0, "text": " The boat"}, {"id": 1, "text": " left at 5"}]
RECORDINGS = {
    "srt": SRT,
    "vtt": VTT,
    "nlp": NLP,
    "json": json.dumps({"text": " The boat left at 5", "segments": PARTS}),
    "chunks.json": json.dumps({"text": "", "chunks": PARTS}, indent=2),
    "cpp.json": json.dumps({"systeminfo": "", "transcription": PARTS}, indent=2),
}
WORDS = "The boat left at 5"


@pytest.mark.parametrize("suffix", RECORDINGS)
def test_a_file_is_one_recording_and_is_known_by_its_content(suffix, write):
    path = write("talk", RECORDINGS[suffix])
    assert dict(asrlm.read_transcripts(path)) == {"talk": WORDS}
    assert list(open_text(path)) == ["The boat", "left at 5"]


def test_the_times_of_a_cue_are_no_words(write):
    cue = "1\n00:00:01,000 --> 00:00:02,000\nthe {} left\n"
    result = asrlm.wer(write("r.srt", cue.format("boat")), write("h.srt", cue.format("goat")))
    assert (result.errors, result.reference_words) == (1, 3)


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\r\n\r\n"),
        SRT.replace(",000", ".0"),
        SRT.replace("1\n00", "00").replace("2\n00", "00"),
    ],
)
def test_subrip_as_it_is_really_saved(text, write):
    assert asrlm.read_transcripts(write("a.srt", text))["a"] == WORDS


def subrip(*cues):
    timed = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    return "".join(timed)


@pytest.mark.parametrize(
    ("cues", "words"),
    [
        (
            ["[SPEAKER_00]: red", "SPEAKER_01: fox", "(speaker 0) ran", "Speaker 2: off"],
            "red fox ran off",
        ),
        (["Ann Lee: red", "fox", "Bob: ran"], "red fox ran"),
        (["ANN: RED", "BOB: FOX"], "RED FOX"),
        (["RED", ">> BOB: FOX", "I SAID: RUN"], "RED FOX I SAID: RUN"),
        (["red", "JOSÉ: fox", "MAN (V.O.): ran"], "red fox ran"),
        (["red", "Note: fox", "Note: ran"], "red Note: fox Note: ran"),
        (["Question: why", "he said: so"], "Question: why he said: so"),
        (["-Red. -Fox.", "[BLANK_AUDIO]", "-5"], "Red. Fox. -5"),
        (["<u>no</u> no", "no no", "no <u>no</u>", "<u>no</u> no", "no <u>no</u>"], "no no no no"),
        (["a <u>b</u>", "no", "no"], "a b no no"),
    ],
)
def test_only_what_is_said_is_read_from_cues(cues, words, write):
    assert asrlm.read_transcripts(write("a.srt", subrip(*cues)))["a"] == words


def test_joined_subtitles_keep_their_order(write):
    path = write("a.srt", subrip("a", "b") + subrip("c", "d"))
    assert asrlm.read_transcripts(path)["a"] == "a b c d"


@pytest.mark.parametrize("key", ["chunks", "transcription"])
def test_a_word_may_lie_in_several_timed_pieces(key, write):
    pieces = [{"text": text} for text in ("", " well", "-known", " 1", ",000", ".")]
    path = write("a.json", json.dumps({key: pieces}))
    assert asrlm.read_transcripts(path)["a"] == "well-known 1,000."


def test_rolling_captions_are_read_once(write):
    cues = [" \nno<00:00:00.500><c> no</c>", "no no\n ", "no no\nno<00:00:02.500><c> no</c>"]
    text = "".join(f"\n00:0{n}.000 --> 00:0{n}.900\n{cue}\n" for n, cue in enumerate(cues))
    assert asrlm.read_transcripts(write("a.vtt", f"WEBVTT\n{text}"))["a"] == "no no no no"


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.srt", SRT.replace("02,000 -->", "02,000 ->"), 6),
        ("a.srt", "just words\n", 1),
        ("a.nlp", NLP + "cut|2\n", 7),
        ("a.nlp", "The|1|||\n", 1),
        ("a.json", '{"segments": [{"start": 0}]}', 1),
        ("a.json", '{"segments": []}\n{"segments": []}', 2),
    ],
)
def test_damage_is_refused_with_its_line(name, text, line, write):
    with pytest.raises(AsrlmError) as refusal:
        asrlm.read_transcripts(write(name, text))
    assert refusal.value.line == line


def test_a_token_keeps_its_punctuation(write):
    path = write("a.nlp", 'token|speaker|ts|endTs|punctuation\n"Up|1|||\n3|1|||%.\n')
    assert asrlm.read_transcripts(path)["a"] == '"Up 3%.'


def test_a_folder_has_a_recording_in_each_file(write, tmp_path):
    write("in/a.1.NLP.gz", gzip.compress(NLP.encode()))
    write("in/b.wav.vtt", VTT)
    write("in/c.txt", "The boat\nleft at 5\n")
    write("in/d.ctm", "".join(f"x A {n}.0 0.5 {w}\n" for n, w in enumerate(WORDS.split())))
    write("in/e.txt", "e-1 The boat\ne-2 left at 5\n")
    write("in/f.json", json.dumps({"text": WORDS}))
    write("in/silent.srt", "")
    write("in/a.1.wav", b"RIFF\0")
    expected = dict.fromkeys(["a.1", *"bcdef"], WORDS) | {"silent": ""}
    assert dict(asrlm.read_transcripts(tmp_path / "in")) == expected


def test_the_format_picks_among_the_files_of_one_recording(write, tmp_path):
    write("in/a.srt", SRT), write("in/a.txt", "other words")
    with pytest.raises(AsrlmError, match=r"same recording.*--format"):
        asrlm.read_transcripts(tmp_path / "in")
    result = asrlm.wer(tmp_path / "in", tmp_path / "in", format="plain,srt")
    assert (result.reference_words, result.errors) == (2, 5)


@pytest.mark.parametrize("other", ["The boat\nleft at 5\n", f"u1 {WORDS}\n", f"The {WORDS[4:]}"])
def test_a_single_recording_pairs_with_any_other(other, write):
    sides = write("The.srt", SRT), write("other.txt", other)
    assert asrlm.wer(*sides).errors == asrlm.wer(*sides[::-1]).errors == 0


def test_a_first_word_is_not_lost_as_an_id(write):
    cue = "1\n00:00:01,000 --> 00:00:02,000\nQ3 was good\n"
    with pytest.raises(AsrlmError, match="--format plain"):
        asrlm.wer(write("r.txt", "Q3 was good"), write("h.srt", cue))


STM = "Talk A bob 9.0 11.0 c { d / x }\nTalk B ann 1.0 3.0 a b\ncall-1 A cy 0.0 1.0 e\n"
CUT_OTHERWISE = {
    "h.stm": "talk A x 0.0 1.0 a\ntalk A x 1.0 11.0 b c d\ncall-1 A x 0.0 9.0 e\n",
    "h.txt": "talk-10 b c d\ntalk-9 a\ncall-1-1 e\n",
    "kaldi.txt": "talk-0000-0100 a\ntalk-0100-1100 b c d\ncall-1-0000-0900 e\n",
    "lines.txt": "c d\na b\ne\n",
    "whole.txt": "call-1 e\ntalk a b c d\n",
    "h.ctm": "talk B 1.0 1 a\ntalk B 2.0 1 b\ntalk A 9.0 1 c\ntalk A 10 1 d\ncall-1 A 0.0 1 e\n",
}


@pytest.mark.parametrize("name", CUT_OTHERWISE)
def test_joined_sides_need_not_be_cut_alike(name, write):
    sides = write("r.stm", STM), write(name, CUT_OTHERWISE[name])
    result = asrlm.wer(*sides, join="recording")
    assert (result.errors, result.reference_words, result.utterances) == (0, 5, 2)


def test_segments_against_a_folder(write, tmp_path):
    write("out/Talk.txt", "a b c x"), write("out/call-1.txt", "f")
    sides = write("r.stm", STM), tmp_path / "out"
    with pytest.raises(AsrlmError, match="--join recording"):
        asrlm.wer(*sides)
    for join, utterances in (("recording", 2), ("all", 1)):
        result = asrlm.wer(*sides, join=join)
        assert (result.errors, result.utterances) == (1, utterances)


def test_a_word_in_the_wrong_segment_is_no_error_once_joined(write):
    said, heard = {"t-1": "a b", "t-2": "c", "u-1": "d"}, {"u-1": "d", "t-2": "b c", "t-1": "a"}
    assert [asrlm.wer(said, heard, join=j).errors for j in (None, "recording", "all")] == [2, 0, 0]
    assert asrlm.wer(write("r", "a b\nc\n"), write("h", "a\nb\nc\n"), join="all").errors == 0
    assert asrlm.wer({"ann-1": "a", "bob-1": "b", "ann-2": "c"}, "a b c", join="all").errors == 0


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        (["t-seg1", "t-seg2"], ["t-seg1", "t-seg2"]),
        (["t_0.5_2.0", "t_2.0_10.5"], ["t_0_5", "t_5_12"]),
        (["19-0198-0200", "19-0198-0201"], ["19-0198-1", "19-0198-2"]),
    ],
)
def test_ids_show_their_recording(said, heard):
    sides = dict(zip(said, ["a b", "c"], strict=True)), dict(zip(heard, ["a", "b c"], strict=True))
    assert asrlm.wer(*sides, join="recording").errors == 0


def test_a_folder_is_text_too_unless_it_has_no_transcripts(write):
    folder = write("in/a.wav", b"RIFF\0").parent
    with pytest.raises(AsrlmError, match=r"no \*\.trans\.txt file"):
        open_text(folder)
    write("in/a.srt", SRT), write("in/b.txt", "u1 a hen\nu2 an owl\n")
    assert list(open_text(folder)) == ["The boat", "left at 5", "a hen", "an owl"]


@pytest.mark.parametrize(
    "text",
    [
        "[00:00.000 --> 00:01.000]  The boat\n[00:01.000 --> 00:02.000]  left at 5\n",
        "[00:00:00.000 --> 00:00:01.000]   The boat\nleft at 5\n",
        "[0.00s -> 1.00s] The boat\n[1.00s -> 2.00s] left at 5\n",
        "[by:whisper.cpp]\n[00:00.00] The boat\n[00:01.00] left at 5\n",
        "start\tend\ttext\n0\t900\tThe boat\n900\t950\t\n950\t2000\tleft at 5\n",
        "0:00:01.000,0:00:02.000\nThe boat\n\n0:00:02.000,0:00:03.000\nleft at\n5\n",
        '{"text": " The boat left at 5"}',
    ],
)
def test_what_recognisers_print_is_read_without_its_times(text, write):
    path = write("talk.txt", text)
    assert dict(asrlm.read_transcripts(path)) == {"talk": WORDS}
    assert " ".join(open_text(path)) == WORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Detected language: English\n[00:00.000 --> 00:01.000] hi\n", "line 1: no times"),
        ("[Script Info]\nTitle: a talk\n", "Convert them"),
        ('#!MLF!#\n"*/u1.lab"\nred\n.\n', "master label file"),
        ('File type = "ooTextFile"\ntext = "red"\n', "TextGrid"),
        ('<?xml version="1.0"?>\n<tt><p>red</p></tt>\n', "XML"),
        ("{\\rtf1\\ansi red}", "rich text"),
        ("\n\\data\\\nngram 1=3\n", "--lm"),
        ("id text\nu1 red fox\n", "Remove its header"),
        ("u1 0.0 1.5 red fox\nu2 1.5 2.5 owl\n", "a table"),
        ("u1 red fox -1.5\nu2 owl -2.25\n", "a table"),
        ("u1 ['red', 'fox']\nu2 ['owl']\n", "Python's"),
        ('["red fox", "an owl"]', "manifest"),
        ('( a1 "red fox" )\n( a2 "an owl" )\n', "a table"),
        ("1\tred fox\n2\tan owl\n", "--keyed"),
        ("a.wav red fox\nb.wav an owl\n", "--keyed"),
    ],
)
def test_what_surrounds_the_words_is_never_taken_for_words(text, message, write):
    with pytest.raises(AsrlmError, match=message):
        open_text(write("talk.txt", text))
