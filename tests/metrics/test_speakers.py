import pytest

from asrlm.core.errors import AsrlmError
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.speakers import speaker_groups, speaker_names, with_speakers

IDS = [f"{speaker}-{chapter}-{n}" for speaker in "789" for chapter in "12" for n in range(5)]


def references(ids):
    return Transcripts.of(dict.fromkeys(ids, "word"))


@pytest.mark.parametrize("prefix", ["", "test_", "test-other_", "_"])
@pytest.mark.parametrize("odd", [[], ["extra"], ["extra_1"]])
def test_a_shared_prefix_and_an_odd_id_hide_no_speaker(prefix, odd):
    found = speaker_groups(references([prefix + id for id in IDS] + odd))
    assert found == [prefix + id[0] for id in IDS] + ["extra"] * len(odd)


@pytest.mark.parametrize(
    "ids",
    [
        ["u1", "u2"],
        ["utt-1", "utt-2"],
        ["a-1", "b-1"],
        [*(f"utt_{n}" for n in range(30)), "extra"],
        [*(f"utt_{n}" for n in range(30)), "extra_1"],
        [*(f"u{n}" for n in range(30)), "a_1", "a_2"],
    ],
)
def test_ids_that_show_no_groups(ids):
    assert speaker_groups(references(ids)) is None


def test_one_speaker_keeps_the_name():
    assert speaker_names(references(["ann-1-a", "ann-2-a"])) == ["ann", "ann"]


def test_a_file_overrides_the_ids_and_must_name_everyone():
    three, named = references(["a-1", "a-2", "b-1"]), {"b-1": "x", "a-2": "x"}
    with pytest.raises(AsrlmError, match="no speaker for 'a-1'"):
        with_speakers(three, Transcripts.of(named))
    found = speaker_groups(with_speakers(three, Transcripts.of(named | {"a-1": "y"})))
    assert found == ["y", "x", "x"]
