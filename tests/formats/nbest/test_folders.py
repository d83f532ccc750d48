"""No list in a folder is passed over."""

import gzip

import pytest

import asrlm
from asrlm import AsrlmError

LISTS = {
    ".hyp": "red fox -10\n",
    ".score": "-10 -2 2 red fox\n",
    ".nbest": "NBestList1.0\n(-10) red fox\n",
    ".json": '{"alternatives": [{"confidence": 2.4, "text": "red fox"}]}',
}


def first_pass(path, **options):
    return dict(asrlm.read_hypotheses(path, **options).first_pass())


@pytest.mark.parametrize("suffix", LISTS)
def test_an_empty_file_is_an_empty_text(write, suffix):
    for name, text in {"a": "", "b": LISTS[suffix], "c": "\n"}.items():
        folder = write(f"d/{name}{suffix}", text).parent
    assert list(first_pass(folder).items()) == [("a", ""), ("b", "red fox"), ("c", "")]


@pytest.mark.parametrize("suffix", LISTS)
def test_lists_are_found_under_any_name_and_other_files_are_left(write, suffix):
    for name in (f"a{suffix}", f"b{suffix}", "c.txt", f"ann/d{suffix}", f"a{suffix}~"):
        write(f"d/{name}", LISTS[suffix])
    for name in ("README", "run.log", ".DS_Store", "a.wav"):
        folder = write(f"d/{name}", "decoded in job 3\n").parent
    assert first_pass(folder) == dict.fromkeys("abcd", "red fox")


def test_a_broken_link_is_refused(write):
    folder = write("d/a.hyp", LISTS[".hyp"]).parent
    (folder / "b.hyp").symlink_to("gone")
    with pytest.raises(AsrlmError, match=r"b\.hyp: no such file"):
        first_pass(folder)


def test_a_link_to_a_folder_above_is_followed_once(write):
    folder = write("d/a.hyp", LISTS[".hyp"]).parent
    (folder / "again").symlink_to(folder)
    assert first_pass(folder) == {"a": "red fox"}


def test_an_espnet_job_that_wrote_nothing_is_refused(write, tmp_path):
    write("logdir/output.1/1best_recog/text", "u1 a\n")
    write("logdir/output.1/1best_recog/score", "u1 -1\n")
    (tmp_path / "logdir/output.2").mkdir()
    with pytest.raises(AsrlmError, match=r"output\.2.*no such file"):
        first_pass(tmp_path)


@pytest.mark.parametrize("suffix", [".htk", ".slf", ".lat"])
def test_srilm_names_a_list_after_its_lattice(write, suffix):
    path = write(f"d/u1{suffix}.gz", gzip.compress(LISTS[".score"].encode()))
    assert first_pass(path) == first_pass(path.parent) == {"u1": "red fox"}


def test_kaldis_word_ids_need_their_table(write):
    for name, text in {"text": "u1-1 2 1\nu1-2\n", "ac_cost": "u1-1 1\nu1-2 2\n"}.items():
        write(f"d/{name}", text)
    folder = write("d/lm_cost", "u1-1 0\nu1-2 0\n").parent
    with pytest.raises(AsrlmError, match=r"word ids.*--words"):
        first_pass(folder)
    assert first_pass(folder, words=write("w", "<eps> 0\nfox 1\nred 2\n")) == {"u1": "red fox"}
    with pytest.raises(AsrlmError, match="word id '2', which is not in"):
        first_pass(folder, words=write("w", "fox 1\n"))
