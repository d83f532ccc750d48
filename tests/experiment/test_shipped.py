import pytest

from asrlm.experiment.shipped import copy_recipe, shipped_recipes
from asrlm.formats.files.structured import read_toml


def folder_of(recipe):
    return read_toml(recipe).get("out", f"out/{recipe.stem}")


@pytest.mark.parametrize("name", ["mine.toml", "demo.toml", "."])
def test_a_copied_recipe_has_a_result_folder_of_its_own(tmp_path, name):
    copy = copy_recipe("demo/smoothing", tmp_path / name)
    assert folder_of(copy) not in map(folder_of, shipped_recipes().values())
