import pytest

import asrlm
from tests.search.decoders.tiny import noise, parakeet, whisper


@pytest.mark.parametrize(("kind", "has_times"), [("TDT", True), ("Whisper", False)])
def test_a_decoders_words_get_confidences_that_dev_calibrates(tmp_path, kind, has_times):
    network, sound = tmp_path / "network", noise(tmp_path / "u1.wav", 0.5)
    parakeet(network, kind, seed=1) if has_times else whisper(network, seed=4)
    given = {"acoustic_model": network, "times": True, "beam": 4}
    usual = asrlm.decode(sound, **given)
    assert " ".join(word.word for word in usual.words["u1"]) == usual.transcripts["u1"] != ""
    assert any(word.end for word in usual.words["u1"]) == has_times

    def surest(said):
        words = asrlm.decode(sound, dev=sound, dev_ref={"u1": said}, **given).words["u1"]
        return max(word.posterior for word in words)

    assert surest("x y z") < surest(usual.transcripts["u1"])
