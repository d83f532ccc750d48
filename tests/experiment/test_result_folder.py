"""What the files of a result folder say."""

from pathlib import Path

import pytest

import asrlm
from tests.samples import jsonl


@pytest.fixture
def sets(write, model_m, tmp_path, monkeypatch):
    monkeypatch.setattr("asrlm.report.plots.TOPICS", {})  # slow, and tested with the report
    monkeypatch.chdir(tmp_path)
    for name in ("dev", "test"):
        write(
            f"{name}.jsonl",
            jsonl((name, f"The big red box, {name}", -1), (name, f"red fox {name}", -2)),
        )
        write(f"{name}.txt", f"{name} red fox {name}\n")
        write(f"{name}.trn", f"{{ red / the big red }} {{ uh / @ }} fox dev ({name})\n")
    return {"dev": "dev.jsonl", "dev_ref": "dev.txt", "test": "test.jsonl", "test_ref": "test.txt"}


@pytest.mark.parametrize(
    "counting", [{"error_unit": "char"}, {"normalise": "all"}, {"ignore": "big"}]
)
def test_transcripts_keep_their_spelling_however_errors_are_counted(counting, sets):
    asrlm.compare(lm="m.arpa", out="o", **sets, **counting)
    assert Path("o/transcripts/first-pass.txt").read_text() == "test The big red box, test\n"


def test_references_may_have_alternations(sets):
    sets |= {"dev_ref": "dev.trn", "test_ref": "test.trn"}
    comparison = asrlm.compare(lm="m.arpa", out="o", **sets)
    assert (comparison.first_pass.wer, comparison.choice.wer) == (2 / 5, 1 / 3)
    assert comparison.choice.dev_wer == 0
    assert "Fixed: 1 utterance" in Path("o/report.html").read_text(encoding="utf-8")


def test_data_from_python_is_not_copied(sets):
    asrlm.compare(lm="m.arpa", hot_words=["Zebedee"], speakers={"test": "Zebedee"}, out="o", **sets)
    for name in ("recipe.toml", "results.json"):
        assert "Zebedee" not in Path("o", name).read_text()


def test_a_model_with_a_unit_can_be_repeated(sets, tmp_path):
    asrlm.train_ngram("red fox", unit="char").save("c.arpa")
    first = asrlm.compare(lm={"both": ["m.arpa", "c.arpa:unit=char"]}, out="o", **sets)
    recipe = Path("o/recipe.toml").read_text().replace('"c.arpa', f'"{tmp_path.as_posix()}/c.arpa')
    Path("mine.toml").write_text(f'note = """One.\nTwo."""\n{recipe}')
    again = asrlm.run_recipe("mine.toml", data=tmp_path, out="again").conditions["test"]
    assert again.choice.weights.lm_weights == first.choice.weights.lm_weights
    assert '"c.arpa:unit=char"' in Path("again/recipe.toml").read_text()
    assert "One. Two." in Path("again/results.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["first pass", "bonus only", ""])
def test_a_row_cannot_pass_for_the_baseline(name, sets):
    with pytest.raises(asrlm.AsrlmError, match="cannot be named"):
        asrlm.compare(lm={name: "m.arpa"}, **sets)
