"""A program that follows a release's docs keeps working, or the changelog says how to upgrade."""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

import pytest

import asrlm
from tests.surface import MEMBERS, current, fields, parameters, pinned

ROOT = Path(__file__).parents[1]


def test_a_released_name_stays_or_has_an_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    steps = changelog.partition("### Upgrading")[2].partition("\n#")[0]
    lost = [
        f"{subject}: {name}"
        for subject, name in sorted(pinned() - current())
        if f"`{name.rpartition('.')[2]}`" not in steps
    ]
    assert pinned()
    assert not lost, (
        "These are gone or have another place, or something new is required beside them. Keep "
        "them, or name each under Upgrading in CHANGELOG.md:\n" + "\n".join(lost)
    )


def _first(text, lm=None, *, order=3): ...
def _added(text, lm=None, *, order=3, seed=0): ...
def _renamed(text, model=None, *, order=3): ...
def _moved(text, seed=0, lm=None, *, order=3): ...
def _other_default(text, lm=None, *, order=4): ...
def _needs_more(text, lm=None, *, order=3, seed): ...


@pytest.mark.parametrize("later", [_added, _renamed, _moved, _other_default, _needs_more])
def test_the_pin_allows_additions_and_new_defaults(later):
    assert (set(parameters(_first)) <= set(parameters(later))) == (
        later in (_added, _other_default)
    )


def classes_in(annotation):
    kind = typing.get_origin(annotation) or annotation
    if isinstance(kind, type) and kind.__module__.startswith("asrlm."):
        yield kind
    for inner in typing.get_args(annotation):
        yield from classes_in(inner)


@pytest.mark.parametrize("name", [name for name in asrlm.__all__ if name not in MEMBERS])
def test_the_types_of_results_are_exported(name):
    value = getattr(asrlm, name)
    hints = typing.get_type_hints(value)
    if inspect.isfunction(value):
        shown = ["return"]
    else:
        shown = fields(value) if dataclasses.is_dataclass(value) else value._fields
    kinds = {kind for field in shown for kind in classes_in(hints[field])}
    assert {kind for kind in kinds if getattr(asrlm, kind.__name__, None) is not kind} == set()


def test_the_reference_has_every_exported_name():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert set(asrlm.__all__) <= set(re.findall(r"`(\w+)", page))
