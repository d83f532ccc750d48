import gzip
from pathlib import Path

import pytest

import asrlm
from asrlm.experiment.shipped import copy_recipe, shipped_recipes
from asrlm.formats.files.structured import read_toml


def folder_of(recipe):
    return read_toml(recipe).get("out", f"out/{recipe.stem}")


@pytest.mark.parametrize("name", ["mine.toml", "demo.toml", "."])
def test_a_copied_recipe_has_a_result_folder_of_its_own(tmp_path, name):
    copy = copy_recipe("demo/smoothing", tmp_path / name)
    assert folder_of(copy) not in map(folder_of, shipped_recipes().values())


def test_fetch_copies_the_demo_data_and_replaces_nothing(cli, write, tmp_path):
    mine = write("demo/dev-reference.txt", "mine\n")
    assert cli("fetch", "demo", "--data", ".").out == "demo\n"
    assert mine.read_text() == "mine\n"
    shipped = Path(asrlm.__file__).parent / "demo"
    for name in ("test-reference.txt", "train.txt.gz", "lattices/call0410.slf.gz"):
        original, copy = ((folder / name).read_bytes() for folder in (shipped, tmp_path / "demo"))
        unpack = gzip.decompress if name.endswith(".gz") else bytes
        assert unpack(copy) == unpack(original)
