import json
import math
import re

import numpy as np
import pytest

import asrlm
from asrlm import AsrlmError
from tests.formats.nbest.writers import (
    EVERY_FORMAT,
    LISTS,
    ROWS,
    WITH_ONE_SCORE,
    WITH_TWO_COLUMNS,
    saved,
)

TIMED = "a ( st: 0 et: 1 g: -1 a: -8 )"


def read(path, **options):
    return asrlm.read_hypotheses(path, **options).lists


def columns(lists):
    return {name: scores.tolist() for name, scores in lists.columns.items()}


@pytest.mark.parametrize("name", WITH_TWO_COLUMNS | WITH_ONE_SCORE)
def test_every_format_rescores_to_the_same_answer(name, write, model_m, cli):
    path = saved(EVERY_FORMAT[name], write)
    old_lm = ["--column-weight", "old_lm=1"] if name in WITH_TWO_COLUMNS else []
    best = cli("rescore", path, "--lm", model_m, "--lm-weight", 1, *old_lm, "--json").json["best"]
    step = 0.11 if name in ("srilm 1.0", "srilm 2.0", "pocketsphinx") else 1e-5  # whole numbers
    assert best == {
        "a-1": {"text": "red fox", "score": pytest.approx(-12 - 0.9 * math.log(10), abs=step)},
        "b_2": {"text": "red owl", "score": pytest.approx(-22 - 2.0 * math.log(10), abs=step)},
    }


@pytest.mark.parametrize("name", WITH_TWO_COLUMNS)
def test_the_old_lm_stays_a_column_of_its_own(name, write, cli, tmp_path):
    path, format = saved(EVERY_FORMAT[name], write), name.split()[0]
    assert cli("convert", path, "--format", format, "-o", "out.jsonl").status == 0
    lists = read(tmp_path / "out.jsonl")
    assert list(lists.texts) == [row[2] for row in ROWS]
    assert columns(lists) == {
        "acoustic": pytest.approx([row[3] for row in ROWS], abs=0.052),
        "old_lm": pytest.approx([row[4] for row in ROWS], abs=0.052),
    }


def test_kaldi_lists_give_kaldis_best_path(shared):
    folder = shared / "formats/kaldi/librispeech"
    result = asrlm.rescore(folder / "nbest", weights=asrlm.Weights(column_weights={"old_lm": 10}))
    kaldi = asrlm.read_transcripts(folder / "best-path.txt")
    assert set(kaldi) == set(result.best)
    for utterance in [u for u in kaldi if kaldi[u] != result.best[u].text]:
        assert utterance in ("2300-131720-0000", "237-126133-0008")
        [rival] = [h for h in result.ranking(utterance) if h.text == kaldi[utterance]]
        assert rival.score == pytest.approx(result.best[utterance].score, abs=1e-9)


def test_the_old_lm_comes_out_of_the_graph_costs(shared):
    folder = shared / "formats/kaldi/librispeech"
    old_lm, lists = folder / "old.arpa.gz", folder / "nbest"
    parts = columns(read(lists, old_lm=old_lm))
    assert parts["old_lm"] == pytest.approx(columns(read(lists))["old_lm"], abs=0.01)
    assert parts["graph"] == pytest.approx([0] * 400, abs=0.01)  # these graphs hold only the LM


def test_sound_is_sent_to_decode_unless_lists_lie_beside_it(write):
    sound = write("sound/a.wav", b"RIFF\0\0")
    for path in (sound, sound.parent):
        with pytest.raises(AsrlmError, match=r"this is sound.*asrlm decode"):
            read(path)
    folder = saved(WITH_TWO_COLUMNS["kaldi"], write)
    (folder / "a.wav").write_bytes(sound.read_bytes())
    assert len(read(folder).texts) == len(ROWS)


def test_sound_does_not_outvote_the_lists(write):
    for name in "abc":
        write(f"mixed/{name}.wav", b"RIFF\0\0")
    folder = write("mixed/a.hyp", "red fox -10\n").parent
    assert list(read(folder).texts) == ["red fox"]


def test_what_is_left_of_a_graph_cost_takes_the_first_lm_weight(write, cli, model_m):
    path = saved(WITH_TWO_COLUMNS["kaldi"], write)
    swapped = ["--old-lm", model_m, "--lm", model_m, "--lm-weight", 3]
    best = cli("rescore", path, *swapped, "--json").json["best"]
    assert best["a-1"] == {"text": "fox red", "score": pytest.approx(-9 - 3 * 1)}


def test_tuning_keeps_reweighs_or_drops_the_old_lm(write, cli):
    rows = [f"u{n},{row}\n" for n in range(5) for row in ("wrong,-1,-2", "right,-3,-1")]
    lists = write("l.csv", "id,text,acoustic,old_lm\n" + "".join(rows))
    ref = write("r.txt", "".join(f"u{n} right\n" for n in range(5)))

    def tuned(*held):
        result = cli("tune", lists, "--ref", ref, *held, "--json").json
        return result["weights"]["column_weights"]["old_lm"], result["wer"]

    assert tuned("--column-weight", "old_lm=0") == (0, 1)
    assert tuned("--column-weight", "old_lm=12.345") == (12.345, 0)
    weight, wer = tuned()
    assert weight > 2
    assert wer == 0


def test_a_folder_in_another_encoding_names_the_cause(write, cli):
    files = {name: text.encode("utf-16") for name, text in WITH_ONE_SCORE["vosk"].items()}
    assert "not UTF-8" in cli("rescore", saved(files, write)).err
    assert cli("rescore", "d", "--encoding", "utf-16").out == "a-1 fox red\nb_2 red owl\n"


def test_kaldi_ranks_sort_as_numbers(write):
    for name, values in {"text": "ba", "ac_cost": "21", "lm_cost": "43"}.items():
        path = write(name, f"u-1-10 {values[0]}\nu-1-9 {values[1]}\n")
    lists = read(path)
    assert (lists.utterances, list(lists.texts)) == (["u-1"], ["a", "b"])
    assert columns(lists) == {"acoustic": [-1, -2], "old_lm": [-3, -4]}


def test_hyporadise_has_ranks_for_scores_and_holds_its_references(write, cli):
    entries = [
        {"input": ["high", "<UNK>", "hi", "hi", "high"], "output": "hi"},
        {"input1": "a", "input2": ["b"], "output": "a"},
    ]
    path = write("h.json", json.dumps(entries, indent=4))
    assert list(read(path).texts) == ["high", "", "hi", "a", "b"]
    assert columns(read(path)) == {"acoustic": [-1, -2, -3, -1, -2]}
    result = cli("rescore", path, "--ref", path, "--json").json
    assert (result["wer"], result["oracle_wer"]) == (0.5, 0)
    assert "asrlm rescore" in cli("wer", path, path).err


def test_files_as_pocketsphinx_batch_wrote_them(write):
    text, utterance = "the three modes of management", "7021-79730-0000"
    lists = read(write(f"{utterance}.hyp", f"{text} -28754\n{text} -29172\n"))
    assert np.diff(lists.columns["acoustic"]) == pytest.approx([-418 * 1024 * math.log(1.0001)])
    best = asrlm.read_transcripts(write("out/best.hyp", f"{text} ({utterance} -7664)\n"))
    assert dict(best) == dict(lists.first_pass()) == {utterance: text}


def test_mlm_hypotheses_sort_by_number(write):
    entry = {f"hyp_{rank}": {"score": -rank, "text": f" w{rank}"} for rank in (10, 2, 1)}
    path = write("m.json", json.dumps({"u1": {"ref": "w2", **entry}}))
    assert list(read(path).texts) == ["w1", "w2", "w10"]
    assert dict(asrlm.read_transcripts(path)) == {"u1": "w2"}


def test_a_vosk_stream_numbers_its_results_and_skips_partial_ones(write):
    result = '{"alternatives" : [{\n"confidence" : %s,\n"text" : "%s"\n}]}\n'
    stream = '{"partial": "h"}\n' + result % (212.4, " hi") + result % (1, "")
    assert dict(read(write("call.json", stream)).first_pass()) == {"call": "hi"}
    lists = read(write("call.json", stream + result % (80, "bye")))
    assert dict(lists.first_pass()) == {"call-1": "hi", "call-2": "", "call-3": "bye"}


@pytest.mark.parametrize(
    ("entry", "scores"),
    [
        ({"input": ["a b", "a b", "c"], "input1": "a b.", "input2": "a b. c. "}, [-1, -2]),
        ({"input1": "a b.", "input2": "a b. c. "}, [-1, -2]),
        ({"input1": "a b", "input2": "a b\nc"}, [-1, -2]),
        ({"input": ["a b", "a b", "c"], "score": [-0.1, -0.2, -0.4]}, [-0.1, -0.4]),
        ({"id": "x1", "input": ["a b", "c"], "am_score": [-0.1, -0.4]}, [-0.1, -0.4]),
        ({"instruction": "pick one", "input": ["a b", "c"]}, [-1, -2]),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_layouts_of_hyporadises_published_sets(entry, scores, indent, write):
    path = write("h.json", json.dumps([entry | {"output": "a b"}], indent=indent))
    assert (list(read(path).texts), columns(read(path))) == (["a b", "c"], {"acoustic": scores})
    assert asrlm.rescore(path, ref=path).evaluation.errors == 0


@pytest.mark.parametrize("header", ["id,text,hypothesis,score", "file,reference,prediction,score"])
def test_a_column_of_references_is_not_taken_for_the_hypotheses(header, write):
    assert dict(read(write("l.csv", f"{header}\nu1,said,heard,-1\n")).first_pass()) == {
        "u1": "heard"
    }


@pytest.mark.parametrize("reference", ["{} a\n", "a ({})\n", "id,text\n{},a\n"])
def test_ids_pair_however_their_accents_are_composed(reference, write):
    ids = "cafe\u0301_1", "caf\u00e9_1"
    for of_list, of_reference in (ids, ids[::-1]):
        lists, ref = write(f"{of_list}.hyp", "a -3\n"), write("r", reference.format(of_reference))
        assert asrlm.rescore(lists, ref=ref).evaluation.errors == 0


def test_nemo_takes_its_ids_from_the_manifest_named_or_from_the_references(write, cli):
    files = WITH_ONE_SCORE["nemo"]
    beams, manifest = write("out/beams.tsv", files["l.tsv"]), write("dev.json", files["l.json"])
    assert "--manifest" in cli("rescore", beams).err
    assert list(cli("rescore", beams, "--manifest", manifest, "--json").json["best"]) == [*LISTS]
    assert cli("rescore", beams, "--ref", manifest, "--json").json["insertions"] == 2
    assert asrlm.rescore(beams, ref=manifest).evaluation.insertions == 2


@pytest.mark.parametrize(
    "text",
    [
        'Utterance;Text;Acoustic\nu1;"a; ""b""";-1,5\nu1;c;-2\n',
        'sep=,\nMy lists\n\n"ID", "Hypothesis", "Score",\nu1, "a; ""b""", -1.5,\n,,,\nu1, c, -2,\n',
        'rank\ttext\tutt-id\tcost\n10\tc\tu1\t2\n9\ta; "b"\tu1\t1.5\n',
        ',id,text,score,errors\n0,u1,"a; ""b""",\N{MINUS SIGN}1.5,7\n1,u1,c,-2e0,0\n',
    ],
)
def test_tables_as_spreadsheets_save_them(text, write):
    lists = read(write("l.csv", text))
    assert list(lists.texts) == ['a; "b"', "c"]
    assert columns(lists) == {"acoustic": [-1.5, -2]}


def test_further_scores_are_known_by_name_or_by_value_and_error_counts_are_none(write, caplog):
    header = "id,text,score,GPT2,rnn_cost,bert_score,neg_wer,seconds,gain,zero,speaker\n"
    rows = "u1,a,-1,-7.5,3,2,-1,4.2,-1,0,ann\nu1,b,-2,-inf,4,1,0,4.2,1,0,ann\n"
    further = {"gpt2": [-7.5, -math.inf], "rnn_cost": [-3, -4], "bert_score": [2, 1]}
    assert columns(read(write("l.csv", header + rows))) == {"acoustic": [-1, -2], **further}
    assert "neg_wer" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l.csv", "id;text;score\nu1;a;-1,234\n", "line 2: the score '-1,234' is not a number"),
        ("l.csv", "id,text,score\nu1,a,-1,5\n", "line 2: 4 cells, but the header has 3"),
        ("l.csv", 'id,text,score\nu1,"a,-1\nu1,b",-2\n', "line 2: cannot read"),
        ("l.csv", "id,text,score\nu1,a,-1\nTotal,,-1\n", "line 3: a row of totals"),
        ("l.csv", "id,text,wer\nu1,a,0\n", "no score among the columns"),
        ("l.csv", "id,text,score,Score\nu1,a,0,1\n", "two columns are named 'score'"),
        ("u.score", "-1 -2 1 a\n-1 b\n", "line 2: cannot read '-1 b'"),
        ("u.score", "-1 -2 3 the goat left\n-1 -1 3 the go", "line 2: .*cut off"),
        ("u.score", "-1 -1 3 <s> the go", "line 1: .*cut off"),
        ("u", "NBestList1.0\n(-9) <s> the goat </s>\n(-9) <s> the go", "line 3: .*cut off"),
        ("u", "NBestList2.0\n" + "".join(f"({n}) {TIMED}\n" for n in (-9, -20)), "line 3: .*cut"),
        ("u.json", '{"alternatives": []}\n{"partial": "the go"}', "line 2: .*FinalResult"),
        ("u", "NBestList2.0\n(-9) a ( st: 0 et: 1 g: -1\n", "line 2: cannot read"),
        ("u.hyp", "a -3\nb c\n", "line 2: the score 'c' is not a number"),
        ("u.json", '{"alternatives": []}\n{"text": "hi"}', "line 2: .*SetMaxAlternatives"),
        ("u.json", '{\n  "text" : "hi"\n}', "line 1: .*SetMaxAlternatives"),
        ("u.json", '{"result": [{"word": "hi"}], "text": "hi"}', "SetMaxAlternatives"),
        ("m.json", '{"u": {"hyp_1": {"text": "a"}}}', "hyp_1 of 'u' .*score"),
        ("m.json", '{"u": {"hyp_1": {}}, "u": {}}', "the key 'u' stands twice"),
        ("h.json", '[{"input": ["a", "b"], "score": [-1]}]', "1 scores for 2 texts"),
        ("ac_cost", "u-1 3\n", "text: no such file"),
        ("u.hyp", "-310 -5 2 channel 4\n", "ambiguous.*--format: srilm, pocketsphinx"),
        ("l.txt", "u1 red fox\n", "no n-best lists in a known format: it starts with 'u1 red fox'"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(name, text, message, write):
    with pytest.raises(AsrlmError) as refusal:
        read(write(name, text))
    assert re.search(message, str(refusal.value))
