import json
import re

import pytest

import asrlm
from asrlm import AsrlmError
from tests.formats.transcripts.samples import EVERY_FORMAT, TEXTS


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_each_format_is_recognised_with_no_help_from_its_name(name, write):
    path = write("file", EVERY_FORMAT[name])
    assert dict(asrlm.read_transcripts(path)) == TEXTS
    assert dict(asrlm.read_transcripts(path, format=name)) == TEXTS


def test_a_librispeech_folder(shared):
    transcripts = asrlm.read_transcripts(shared / "librispeech/audio")
    whole = asrlm.read_transcripts(shared / "librispeech/nbest/test_clean/reference.txt")
    assert {file.stem for file in (shared / "librispeech/audio").rglob("*.flac")} <= {*transcripts}
    assert all(whole[utterance] == text for utterance, text in transcripts.items())


def test_a_tag_at_the_end_of_keyed_lines_is_no_trn_id(write):
    path = write("text", "u1 hi (laughs)\nu2 oh (coughs)\n")
    assert list(asrlm.read_transcripts(path)) == ["u1", "u2"]


def test_the_text_of_an_alternation_is_its_first_branch(write):
    path = write("r.trn", "a {{b/c} d / e} { @ / f } and/or g;tag h\\;i (u1)\n")
    assert asrlm.read_transcripts(path)["u1"] == "a b d and/or g h;i"


def test_one_nemo_manifest_can_be_both_sides(write):
    path = write("m.json", '{"audio_filepath": "u1.wav", "text": "a b", "pred_text": "a c"}')
    assert asrlm.wer(path, path).wer == 0.5


@pytest.mark.parametrize(
    ("entries", "ids"),
    [
        ([("C:\\a\\x 1.wav", 0), ("/b/y.flac", 0)], ["x_1", "y"]),
        ([("a/x.wav", 0), ("b/x.wav", 0)], ["a/x.wav", "b/x.wav"]),
        ([("x.wav", 0), ("x.wav", 2.5)], ["x-0.000", "x-2.500"]),
    ],
)
def test_manifest_ids_are_as_short_as_keeps_them_apart(entries, ids, write):
    lines = [json.dumps({"audio_filepath": f, "offset": at, "text": "a"}) for f, at in entries]
    assert list(asrlm.read_transcripts(write("m.json", "\n".join(lines)))) == ids


STM = """\
rec A ann 1.0 2.0 <O,F> one
rec A ann 3.0 4.0 two
rec A ann 4.0 5.0 IGNORE_TIME_SEGMENT_IN_SCORING
rec A bob 5.0 6.0 three
"""


def test_a_ctm_word_joins_the_first_segment_that_ends_after_its_middle(write, cli):
    times = {"one": 1.7, "early": 1.9, "two": 3.0, "dropped": 4.2, "three": 5.0, "late": 9.0}
    ctm = "".join(f"REC a {start} 0.4 {word} 0.9\n" for word, start in reversed(times.items()))
    run = cli("wer", write("r.stm", STM), write("h.ctm", ctm), "--show-alignment", "--json")
    heard = {u: [w["hypothesis"] for w in words] for u, words in run.json["alignments"].items()}
    assert heard == {"ann-000": ["one"], "ann-001": ["early", "two"], "bob-000": ["three", "late"]}


def test_a_channel_that_one_side_lacks_is_refused(write, cli):
    stm, ctm = write("r.stm", STM + "rec B cy 0 1 four\n"), write("h.ctm", "rec A 1 1 one\n")
    assert "no hypothesis" in cli("wer", stm, ctm).err
    assert cli("wer", stm, ctm, "--missing", "deleted", "--json").json["deletions"] == 3
    assert "line 1: " in cli("wer", stm, write("h.ctm", "other A 1 1 one\n")).err


def test_output_is_trn_if_its_name_says_so(write, cli, tmp_path):
    lists = write("l.csv", "id,text,score\nu1,a;b c,-1\nu2,,-1\n")
    assert cli("rescore", lists, "-o", "out.trn").status == 0
    assert (tmp_path / "out.trn").read_text() == "a\\;b c (u1)\n(u2)\n"
    assert dict(asrlm.read_transcripts(tmp_path / "out.trn")) == {"u1": "a;b c", "u2": ""}


@pytest.mark.parametrize("name", ["text", "trn", "stm", "manifest", "csv", "mlm"])
def test_any_references_serve_tuning_and_comparing(name, write, cli, model_m):
    rows = [f"{u},{t},{s}" for u in TEXTS for t, s in (("fox red", -1), ("red fox", -2))]
    lists, ref = write("l.csv", "\n".join(["id,text,score", *rows])), write("r", EVERY_FORMAT[name])
    # Under M, `red fox` wins twice: right once, and two errors against `café`.
    assert cli("tune", lists, "--ref", ref, "--lm", model_m, "--json").json["errors"] == 2
    sets = ["--dev", lists, "--dev-ref", ref, "--test", lists, "--test-ref", ref]
    assert cli("compare", *sets, "--lm", model_m, "--json").json["oracle"]["errors"] == 2


def test_plain_references_pair_with_lists_in_order(write, cli):
    lists, ref = write("l.csv", "id,text,score\nb,x y,-1\na,z,-1\n"), write("r", "x y\nw\n")
    assert cli("rescore", lists, "--ref", ref, "--json").json["errors"] == 1
    for format in ("plain", "csv,plain"):
        assert cli("rescore", lists, "--ref", ref, "--format", format, "--json").json["errors"] == 1
    short = cli("rescore", lists, "--ref", write("r", "x y\n"), "--format", "plain")
    assert "1 lines for 2 utterances" in short.err


@pytest.mark.parametrize(
    ("reference", "output"), [("a\nb\n\n\n", "a\n\n"), ("a\nb\n", "a\n\n \n"), ("a\nb", "a\n\n")]
)
def test_blank_lines_at_the_end_of_plain_files_need_no_partners(reference, output, write):
    result = asrlm.wer(write("r", reference), write("h", output), format="plain")
    assert (result.utterances, result.deletions, result.errors) == (2, 1, 1)


def test_plain_files_of_other_lengths_are_refused(write):
    files = write("r", "a\nb\n"), write("h", "a\n")
    with pytest.raises(AsrlmError, match="h: 1 lines for 2 utterances"):
        asrlm.wer(*files, format="plain")
    assert asrlm.wer(*files, format="plain", missing="deleted").deletions == 1


@pytest.mark.parametrize(
    "text", ["u1 <s> a b </s>\n", "<S> a b </S> (u1)\n", "<s> { a / c } b </s> (u1)\n"]
)
def test_sentence_markers_are_no_words(text, write):
    marked, bare = write("marked", text), write("bare", "u1 a b\n")
    assert asrlm.wer(marked, bare).errors == asrlm.wer(bare, marked).errors == 0


def test_a_table_of_audio_files_has_the_ids_of_a_manifest(write):
    table = 'client_id\tpath\tsentence\nann\tclips/u 1.mp3\t"Hi\nann\tu2.mp3\towl\n'
    assert dict(asrlm.read_transcripts(write("test.tsv", table))) == {"u_1": '"Hi', "u2": "owl"}


@pytest.mark.parametrize("header", ["id,sentence,prediction", "file,ref,hyp", "id,reference,text"])
def test_one_table_can_be_both_sides(header, write):
    path = write("both.csv", f"{header}\nu1,a b,a\n")
    assert asrlm.wer(path, path).deletions == 1


def test_a_librispeech_folder_may_hold_stray_copies(write, tmp_path):
    write("d/1/2/1-2.trans.txt", "1-2-0 A\n")
    write("d/1/2/1-2.trans.txt.bak", "1-2-0 B\n")
    write("d/1/2/._1-2.trans.txt", b"\0\5")
    assert dict(asrlm.read_transcripts(tmp_path / "d")) == {"1-2-0": "A"}


@pytest.mark.parametrize("text", ["u1\tred\tfox\nu2\ta,\tb\n", "u1\t\tred fox\nu2\t\ta, b\n"])
def test_tabs_for_spaces_make_no_table(text, write):
    assert dict(asrlm.read_transcripts(write("r", text))) == {"u1": "red fox", "u2": "a, b"}


def test_colour_codes_are_no_text(write):
    coloured = write("r", "u1 a\nu2 \x1b[01;31m\x1b[Kb\x1b[m\x1b[K\n")
    assert dict(asrlm.read_transcripts(coloured)) == {"u1": "a", "u2": "b"}


def test_rescoring_takes_any_branch_of_an_alternation(write):
    lists = write("l.csv", "id,text,score\nu1,a x,-1\nu1,b c d,-2\n")
    result = asrlm.rescore(lists, ref=write("r.trn", "{ a / b c } d (u1)\n")).evaluation
    assert (result.first_pass_wer, result.oracle_wer) == (0.5, 0)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r", "a (u1)\nb (u2)\nc d\n", r"line 3: no \(id\) ends the line"),
        ("r", "1984 was cold (u1)\n", "ambiguous.*text, trn"),
        ("r.csv", "u1,red fox\nu2,owl\n", "a table .*'u1,red fox'.*`id,text`"),
        ("r.csv", "u1|red fox|red fox\n", "a table"),
        ("r.tsv", "u1\tann\tred fox\nu2\tbob\towl\n", "a table"),
        ("r.tsv", '"u1"\t"red fox"\n', "a table"),
        ("r.trn", "a (u1)\nb (u1)\n", "line 2: the id 'u1' already stands on line 1"),
        ("r.trn", "a { b / c (u1)\n", "line 1: an alternation is not closed"),
        ("r.trn", "a } (u1)\n", "never opened"),
        ("r.trn", "{ a / } (u1)\n", "empty branch"),
        ("r.trn", "{ " * 101 + "a" + " }" * 101 + " (u1)", "limit of 100"),
        ("r.stm", "rec A ann 2.0 1.0 hi\n", "line 1: no segment"),
        ("r.stm", "rec A ann 1,5 2,5 hi\n", "line 1: no segment"),
        ("r.ctm", "rec A 1.0 0.5 new york\n", "line 1: no timed word"),
        ("r.ctm", "rec A * * <ALT_BEGIN>\nrec A 1.0 0.5 a\n", "line 2: .* not closed"),
        ("r.json", '{"audio_filepath": "a.wav"}\n', "line 1: no text"),
        ("r.json", '// by hand\n{"id": 1, "text": "a"}\n', "line 1: not valid JSON"),
        ("r.json", '{"sentence": "a"}\n', "line 1: no audio_filepath and no id"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(name, text, message, write):
    with pytest.raises(AsrlmError) as refusal:
        asrlm.read_transcripts(write(name, text))
    assert re.search(message, str(refusal.value))
