"""The recipes and the demo data that come with the package."""

import re
from pathlib import Path

import asrlm
from asrlm.core.errors import AsrlmError, StrPath, choose, suggest
from asrlm.formats.files import check_exists, create, is_file, open_bytes, read_text, write_text
from asrlm.formats.files.structured import read_toml

PACKAGE = Path(asrlm.__file__).parent
DEMO_DATA = PACKAGE / "demo"
# A wheel holds the recipes inside the package, and a clone beside it.
RECIPES = PACKAGE / "recipes" if (PACKAGE / "recipes").is_dir() else PACKAGE.parent / "recipes"


def shipped_recipes() -> dict[str, Path]:
    """By name, such as `librispeech/smoothing`."""
    files = sorted(RECIPES.rglob("*.toml"))
    return {file.relative_to(RECIPES).with_suffix("").as_posix(): file for file in files}


def recipe_titles() -> dict[str, str]:
    return {name: read_toml(file).get("title", "") for name, file in shipped_recipes().items()}


def find_recipe(recipe: StrPath) -> Path:
    """A file if there is one, and else the shipped recipe of that name."""
    name, shipped = str(recipe).removeprefix("recipes/").removesuffix(".toml"), shipped_recipes()
    if not is_file(recipe) and name in shipped:
        return shipped[name]
    try:
        check_exists(recipe)
    except AsrlmError as error:
        nearest = suggest(name, shipped, choices=False) or error.remedy
        error.remedy = f"{nearest} `asrlm recipes` lists the shipped ones."
        raise
    return Path(recipe)


def shipped_data(recipe: Path) -> Path | None:
    """The data root of a recipe whose data comes with the package."""
    return DEMO_DATA if recipe.resolve().parent == (RECIPES / "demo").resolve() else None


def copy_recipe(name: str, target: Path | None = None) -> Path:
    """Copy a shipped recipe to a file or into a folder, for editing. It gets its own results."""
    shipped = shipped_recipes()
    source = shipped[choose(name.removesuffix(".toml"), shipped, "recipe")]
    target = target or Path()
    if target.suffix != ".toml":
        target /= source.name
    if target.exists():
        raise AsrlmError("this file exists", path=target, remedy="Name another with -o.")
    # With no `out`, a recipe's folder is named after its file.
    is_taken = f"out/{target.stem}" in (read_toml(file).get("out") for file in shipped.values())
    own_folder = f'out = "out/{target.stem}-copy"\n' if is_taken else ""
    write_text(target, re.sub(r"(?m)^out = .*\n", own_folder, read_text(source)))
    return target


def copy_demo_data(folder: Path) -> Path:
    """Copy the files that the folder lacks."""
    for source in filter(Path.is_file, DEMO_DATA.rglob("*")):
        if not (target := folder / source.relative_to(DEMO_DATA)).exists():
            with open_bytes(source) as original, create(target) as copy:
                copy.write(original.read())
    return folder
