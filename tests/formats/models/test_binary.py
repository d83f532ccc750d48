import contextlib
import random

import pytest
import xxhash

import asrlm
from tests.samples import MODEL_M, random_sentences, state_after


@pytest.fixture
def saved(tmp_path):
    asrlm.train_ngram(random_sentences(1, 8, 5)).save(tmp_path / "m.asrlm")
    return (tmp_path / "m.asrlm").read_bytes()


def test_every_cut_and_every_changed_byte_is_refused(saved, write):
    for place in range(0, len(saved), 3):
        changed = saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :]
        for name, content in (("cut", saved[:place]), ("changed", changed)):
            with pytest.raises(asrlm.AsrlmError):
                asrlm.load_model(write(f"{name}{place}.asrlm", content))


def test_a_foreign_file_and_a_later_version_are_named(saved, write):
    with pytest.raises(asrlm.AsrlmError, match=r"not an \.asrlm model"):
        asrlm.load_model(write("text.asrlm", MODEL_M))
    with pytest.raises(asrlm.AsrlmError, match=r"version 3.*Upgrade"):
        asrlm.load_model(write("later.asrlm", saved[:8] + b"\3" + saved[9:]))


def test_damage_under_a_right_checksum_cannot_crash(saved, write):
    rng, opened = random.Random(0), 0
    for trial in range(300):
        body = bytearray(saved[:-8])
        place = rng.randrange(12, len(body) - 4) // 4 * 4
        body[place : place + 4] = rng.choice([-1, 0, 7, 2**31 - 1, -(2**31)]).to_bytes(
            4, "little", signed=True
        )
        with contextlib.suppress(asrlm.AsrlmError):
            model = asrlm.load_model(
                write(f"{trial}.asrlm", bytes(body) + xxhash.xxh3_64_digest(body))
            )
            model.score(random_sentences(2, 20, 6))
            model.distribution(state_after(model, ["w0", "w1"]))
            model.save(write("out.arpa", ""))
            opened += 1
    assert 0 < opened < 300
