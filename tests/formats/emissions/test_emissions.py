import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm import AsrlmError
from asrlm.core.hypotheses.emissions import BYTE_ALPHABET
from asrlm.formats.emissions import file_of, open_emissions, write_archive, write_frames
from tests.search.ctc.tiny import random_frames

NAMES = ["<pad>", "|", "A", "'"]
SCORES = random_frames(0, 6, 4)


@pytest.mark.parametrize(
    "saved",
    [
        SCORES,
        SCORES + np.arange(6)[:, None] * 50,
        np.exp(SCORES),
        SCORES[None],
        SCORES.astype(np.float16),
        SCORES.astype(">f8"),
        np.asfortranarray(SCORES),
        np.pad(SCORES, [(0, 3), (0, 0)], constant_values=-100),
        np.pad(np.exp(SCORES), [(0, 3), (0, 0)]),
    ],
    ids=["logs", "logits", "probabilities", "batch", "half", "big-endian", "Fortran", "-100", "0"],
)
def test_any_form_of_the_scores_gives_log_probabilities(tmp_path, saved):
    np.save(tmp_path / "my talk.npy", saved)
    assert open_emissions(tmp_path, NAMES)["my_talk"] == pytest.approx(SCORES, abs=0.01)


def test_ids_come_from_keys_or_else_from_file_names(tmp_path, write):
    np.savez_compressed(tmp_path / "set.npz", u1=SCORES, u2=SCORES)
    np.savez(tmp_path / "u3.npz", SCORES)
    np.savez(tmp_path / "one.npz", u4=SCORES)
    write("._set.npz", b"left by macOS")
    assert sorted(open_emissions(tmp_path, NAMES)) == ["u1", "u2", "u3", "u4"]


def test_an_array_of_zeros_is_all_padding(caplog):
    assert not len(open_emissions(np.zeros((5, 4)), NAMES)["1"])
    assert "dropped as padding" in caplog.text


def test_a_transposed_array_fails_alone_even_in_first_place():
    emissions = open_emissions({"u1": SCORES.T, "u2": SCORES, "u3": SCORES}, NAMES)
    assert emissions["u2"] == pytest.approx(SCORES, abs=1e-5)
    with pytest.raises(AsrlmError, match="6 columns"):
        emissions["u1"]


def test_a_damaged_archive_fails_alone(tmp_path, write):
    write("u1.npz", b"PK")
    np.savez(tmp_path / "u2.npz", SCORES)
    emissions = open_emissions(tmp_path, NAMES)
    assert emissions["u2"] == pytest.approx(SCORES, abs=1e-5)
    with pytest.raises(AsrlmError, match=r"u1.npz: empty, damaged"):
        emissions["u1"]


def test_an_archive_of_one_utterance_is_not_held_open(tmp_path):
    for number in range(20):
        np.savez(tmp_path / f"{number}.npz", **{f"u{number}": SCORES})
    before = len(list(Path("/dev/fd").iterdir()))
    emissions = open_emissions(tmp_path, NAMES)
    assert len(list(Path("/dev/fd").iterdir())) <= before
    assert emissions["u19"] == pytest.approx(SCORES, abs=1e-5)


def write_utterance(folder, utterance, frames):
    write_frames(path := file_of(folder, utterance, ".npy"), frames)
    return path


def test_any_id_is_saved_inside_the_folder_and_read_back(tmp_path):
    ids = ["../up", "a/b", ".hidden", "50%25", "caf\u00e9.1", "c:\\d", "\u8a71" * 60]
    files = {utterance: write_utterance(tmp_path / "set", utterance, SCORES) for utterance in ids}
    write_archive(tmp_path / "set.npz", files)
    assert {file.parent for file in files.values()} == {tmp_path / "set"}
    for path in (tmp_path / "set", tmp_path / "set.npz"):
        assert sorted(open_emissions(path, NAMES)) == sorted(ids)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (SCORES.T, "6 columns, but there are 4 labels"),
        (SCORES[0], r"shape \(4,\)"),
        (np.stack([SCORES] * 2), r"shape \(2, 6, 4\)"),
        (np.where(np.arange(6)[:, None] == 2, np.nan, SCORES), "frame 2"),
        (np.full((1, 4), -np.inf), "frame 0"),
        (np.array([["a"] * 4]), "array of"),
    ],
)
def test_a_bad_array_is_refused(scores, message):
    with pytest.raises(AsrlmError, match=message):
        open_emissions({"u1": scores}, NAMES)


@given(st.sampled_from([".npy", ".npz"]), st.floats(0, 1), st.none() | st.integers(0, 255))
def test_a_cut_or_garbled_file_loads_or_raises_our_error(tmp_path, suffix, place, byte):
    path = tmp_path / f"e{suffix}"
    (np.save if suffix == ".npy" else np.savez_compressed)(path, SCORES)
    data = path.read_bytes()
    at = int(place * (len(data) - 1))
    path.write_bytes(data[:at] + (b"" if byte is None else bytes([byte]) + data[at + 1 :]))
    with suppress(AsrlmError):
        assert all(frames.shape[1] == 4 for frames in open_emissions(path, NAMES).values())
        assert byte is not None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vocab.json", json.dumps({"'": 3, "A": 2, "|": 1, "<pad>": 0})),
        ("vocab.json", "\ufeff" + json.dumps(NAMES, indent=1).replace("\n", "\r\n")),
        ("vocab", json.dumps(["", " ", "A", "'"])),
        ("alphabet.json", json.dumps({"labels": ["", " ", "A", "'"], "is_bpe": False})),
        ("tokens.txt", "<blk>\n  \t\n|\n A\n'\n   \n"),
        ("tokens.txt", "<blk> 0\n\u00a0 1\nA 2\n' 3\n"),
        ("tokens.txt", "-\n|\nA\n'\n\n"),
        ("tokens.txt", "<blank>\r\n \r\nA \r\n'"),
        ("tokens.txt", "A 2\n<blk> 0\n  1\n'\t3\n#0 4\n"),
        ("pieces.vocab", "<blk>\t0\n\u2581\t0\nA\t-2.5\n'\t-3\n"),
    ],
)
def test_label_files(write, name, text):
    labels = open_emissions(SCORES, write(name, text)).labels
    assert (labels.blank, labels.spellings) == (0, [b"", b" ", b"A", b"'"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"<pad>": 0, "|": 1, "A": 2, "B": 4}', "no label has column 3"),
        ('{"eng": {"<pad>": 0}, "fra": {"<s>": 0}}', "do not single out one of 'eng', 'fra'"),
        ('{"<pad>": 0, "|": "1"}', "not an integer"),
        ('{"<pad>": 0, "|": 1}', "added_tokens.json"),
        ("[]", "not the labels"),
        ('["<pad>", ', "not valid JSON"),
        ('["|", "A", "B", "C"]', "--blank"),
        ('{"format_version": 2, "names": []}', "Upgrade"),
    ],
)
def test_bad_labels_are_refused(write, text, message):
    with pytest.raises(AsrlmError, match=message):
        open_emissions(SCORES, write("vocab.json", text))


@pytest.mark.parametrize(
    ("names", "blank", "spellings"),
    [
        (["|", "A", "B"], None, [b" ", b"A", b"B", b""]),
        (["|", "A", "-"], None, [b" ", b"A", b"-", b""]),
        (["|", "A", "B"], "0", [b"", b" ", b"A", b"B"]),
        (["|", "0", "1"], "0", [b"", b" ", b"0", b"1"]),
        (["<pad>", "|", "A"], 3, [b"", b" ", b"A", b""]),
        (["|", "*", "A", "B"], "*", [b" ", b"", b"A", b"B"]),
        (["|", "A", "*", "B"], 2, [b" ", b"A", b"", b"B"]),
        (["_", "A", "[PAD]", "[UNK]"], None, [b"_", b"A", b"", "\u2047".encode()]),
    ],
)
def test_the_blank_may_be_anywhere(names, blank, spellings):
    assert open_emissions(SCORES, names, blank=blank).labels.spellings == spellings


@pytest.mark.parametrize("names", [["|", "A", "B"], ["<s>", "|", "A", "<pad>"]])
def test_a_blank_that_never_wins_is_refused(names):
    with pytest.raises(AsrlmError, match="--blank 0"):
        open_emissions(np.eye(4)[[0, 0, 2, 1] * 100] * 9, names)


@pytest.mark.parametrize("path", [[0, 1, 0, 0, 2, 0], [0, 1, 0, 0, 2, 0, 3, 0] * 50])
def test_labels_that_omit_a_first_blank_are_refused_however_short_and_whatever_is_last(path):
    frames = np.eye(4)[path] * 9
    with pytest.raises(AsrlmError, match="--blank 0"):
        open_emissions(frames, ["A", "B", "|"])
    assert open_emissions(frames[:, ::-1], ["|", "B", "A"]).labels.blank == 3


def heard(names, path, **options):
    """The text of emissions in which these columns are all but certain."""
    [choice] = asrlm.decode(np.eye(len(names))[path] * 30, labels=names, **options).best.values()
    return choice.text


@pytest.mark.parametrize("blank", [0, 1])
def test_of_two_labels_named_like_a_blank_it_is_the_one_that_is_heard(blank):
    assert heard(["_", "<pad>", "|", "o", "f"], [blank, 3, 4, blank, 4, 2, blank]) == "off"


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["the", "Ġred", "Ġfox"], "the red fox"),
        (["caf", "Ã", "©", "Ċ", "a", "|", "Ġb"], "café a| b"),
        (["a", "Ġ", "Ã", "ł"], "a à"),  # whose second byte is a space in Latin-1
        (["Ġ", "a", "|", "ħ"], "Ġa ħ"),  # Maltese letters
        (["red", "f@@", "o@@", "x", "ran"], "red fox ran"),
        (["red</w>", "f", "ox", "</w>", "ran</w>"], "red fox ran"),
    ],
)
def test_ways_to_mark_where_words_end(pieces, text):
    names, path = ["<|blank|>", *pieces], list(range(len(pieces) + 1))
    assert heard(names, path) == text
    model = asrlm.train_ngram([text] * 3, order=2, smoothing="witten-bell")
    assert heard(names, path, lm=model, weights=asrlm.Weights(lm_weights=(1.0,))) == text


def test_the_byte_alphabet_is_that_of_the_tokenizers_library():
    pre_tokenizers = pytest.importorskip("tokenizers.pre_tokenizers")
    theirs = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    text = "".join(map(chr, [*range(0x800), *range(0x800, 0xD800, 0x400), 0xE000, 0x1F98A]))
    [(written, _)] = theirs.pre_tokenize_str(text)
    assert bytes(BYTE_ALPHABET[letter] for letter in written) == text.encode()
    assert set(BYTE_ALPHABET) == set(theirs.alphabet())


@pytest.mark.parametrize("others", [{}, {"fra": {"<pad>": 0, "|": 1, "é": 2}}])
def test_a_vocabulary_may_be_nested_by_language(write, others):
    nested = others | {"eng": {name: column for column, name in enumerate(NAMES)}}
    assert list(open_emissions(SCORES, write("v.json", json.dumps(nested))).labels.names) == NAMES


def test_arrays_in_inner_folders_are_read(tmp_path):
    write_utterance(tmp_path, "u1", SCORES)
    write_utterance(tmp_path / "ann", "u2", SCORES)
    assert sorted(open_emissions(tmp_path, NAMES)) == ["u1", "u2"]


def test_word_times_need_the_frame_shift():
    scores = np.eye(4)[[0, 2, 2, 1]] * 30
    with pytest.raises(AsrlmError, match="--frame-shift"):
        asrlm.decode(scores, labels=NAMES, times=True)
    [word] = asrlm.decode(scores, labels=NAMES, times=True, frame_shift=0.08).words["1"]
    assert (word.start, word.end) == (0.08, 0.24)


def test_weights_are_not_tuned_on_a_part_of_the_dev_set(model_m):
    dev = {"u1": SCORES, "u2": np.full((3, 4), np.nan)}
    with pytest.raises(AsrlmError, match="'u2' has NaN"):
        asrlm.decode(SCORES, labels=NAMES, lm=model_m, dev=dev, dev_ref={"u1": "A", "u2": "A"})
