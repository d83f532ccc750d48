"""Groups of options. Each is declared once, as a frozen dataclass, and flags, Python keywords and
recipe keys are all made from its fields. Nothing here is slow to import, since `--help` needs it.
"""

import inspect
import os
import re
from collections.abc import Callable, Container, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields
from functools import wraps
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, Self, TypeVar, Union, get_args, get_origin

from asrlm.core.errors import AsrlmError, quote

Result = TypeVar("Result")
Table = TypeVar("Table", bound=type)
_COMMA = re.compile(r",(?![^\[]*\])")


class Option(NamedTuple):
    name: str
    annotation: Any
    default: Any
    metavar: str | None
    help: str
    panel: str | None = None  # its heading in `--help`
    kinds: tuple[str, ...] = ()  # of source that it is for, if not all take it
    in_recipe: Any = None  # the type of its key, if not that of its flag
    aliases: tuple[str, ...] = ()  # further flags

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def types(self) -> tuple[Any, ...]:
        is_union = get_origin(self.annotation) in (Union, UnionType)
        return get_args(self.annotation) if is_union else (self.annotation,)

    @property
    def parsed(self) -> Any:
        """What its flag gives: the first of its types. The others are for Python callers."""
        return self.types[0] | None if self.default is None else self.types[0]

    def checked(self, value: Any) -> Any:
        """Python callers' numbers, which no parser has seen. `1e4` is a whole one."""
        types = set(self.types) - {type(None)}
        if value is None or types not in ({int}, {float}):
            return value
        if not isinstance(value, Real) or (int in types and value % 1):
            remedy = "Give a whole number." if int in types else "Give a number."
            raise AsrlmError(f"`{self.name}` is {value!r}", remedy=remedy)
        return int(value) if int in types and isinstance(value, float) else value

    def is_default(self, value: object) -> bool:
        return value is None if self.default is None else bool(value == self.default)


def option(default: Any, *more: Any, **named: Any) -> Any:
    """A field of a group. The arguments are those of `Option`, from `default` on."""
    return field(default=default, metadata={Option: Option("", None, default, *more, **named)})


@dataclass(frozen=True, kw_only=True)
class Group:
    """Groups join by inheritance, so each `__post_init__` calls that of `super()`."""

    def __post_init__(self) -> None:
        """Cache keys and the guards on outputs know a file by its being a `Path`."""
        for each in self.given():
            value = each.checked(getattr(self, each.name))
            is_file = each.types[0] is Path and str not in each.types
            if is_file and isinstance(value, str | os.PathLike):
                value = Path(value)
            object.__setattr__(self, each.name, value)

    @classmethod
    def declared(cls) -> list[Option]:
        options = (f for f in fields(cls) if Option in f.metadata)
        return [f.metadata[Option]._replace(name=f.name, annotation=f.type) for f in options]

    @classmethod
    def within(cls, holder: object) -> Self:
        """This group's part of a larger group, or of a recipe's table."""
        return cls(**{each.name: getattr(holder, each.name) for each in cls.declared()})

    def files(self) -> list[Path]:
        return [value for value in vars(self).values() if isinstance(value, Path)]

    def check_unused(self, subject: str, *, but: Container[str] = ()) -> None:
        """Refuses any option that is given, since it would have no effect."""
        for each in self.given():
            if each.name not in but:
                raise AsrlmError(f"{each.flag} does not apply to {subject}", remedy="Leave it out.")

    def given(self) -> list[Option]:
        """The options that do not have their defaults."""
        return [each for each in self.declared() if not each.is_default(getattr(self, each.name))]


def comma_separated(values: object) -> list[Any]:
    """The items of one value or of several. A comma parts a string, but not within brackets."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    given: Any = values if several else [values]
    items: list[Any] = []
    for value in given:
        items += map(str.strip, _COMMA.split(value)) if isinstance(value, str) else [value]
    return items


def whole_numbers(values: object, example: str) -> list[int]:
    items = list(map(str, comma_separated(values)))
    for item in items:
        if not item.isdecimal():
            raise AsrlmError(
                f"{quote(item)} is not a whole number", remedy=f"Write it like {example}."
            )
    return list(map(int, items))


def with_keywords(
    function: Callable[..., Result],
    annotate: Callable[[Option], Any] = lambda option: option.annotation,
) -> Callable[..., Result]:
    """In place of each parameter that is a group, callers give the group's options. An option
    that is in two groups is given once, for both."""
    signature, groups, shown = inspect.signature(function), {}, {}
    for name, parameter in signature.parameters.items():
        if not (inspect.isclass(group := parameter.annotation) and issubclass(group, Group)):
            shown[name] = parameter
            continue
        groups[name] = group, [each.name for each in group.declared()]
        for each in group.declared():
            shown[each.name] = parameter.replace(
                name=each.name, default=each.default, annotation=annotate(each)
            )
    grouped = {key for _, keys in groups.values() for key in keys}

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> Result:
        made = {
            name: group(**{key: given[key] for key in keys if key in given})
            for name, (group, keys) in groups.items()
        }
        return function(*arguments, **{k: v for k, v in given.items() if k not in grouped}, **made)

    vars(call)["__signature__"] = signature.replace(parameters=list(shown.values()))
    call.__annotations__ = {name: parameter.annotation for name, parameter in shown.items()}
    call.__annotations__["return"] = signature.return_annotation
    return call


def with_keys(*groups: type[Group]) -> Callable[[Table], Table]:
    """Gives a recipe's table a key for each option. It goes beneath `@dataclass`."""

    def add(table: Table) -> Table:
        for each in (each for group in groups for each in group.declared()):
            table.__annotations__[each.name] = each.in_recipe or each.parsed
            setattr(table, each.name, each.default)
        return table

    return add


def with_context(
    function: Callable[..., Result],
    name: str,
    annotation: Any,
    enter: Callable[[Any, dict[str, Any]], AbstractContextManager[object]],
) -> Callable[..., Result]:
    """Callers get one more keyword. If they give it, the call runs within the context that `enter`
    makes of its value and the other keywords."""

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> Result:
        value = given.pop(name, None)
        with enter(value, given) if value else nullcontext():
            return function(*arguments, **given)

    signature, kind = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    added = inspect.Parameter(name, kind, default=None, annotation=annotation)
    parameters = [*signature.parameters.values(), added]
    vars(call)["__signature__"] = signature.replace(parameters=parameters)
    call.__annotations__ = {**function.__annotations__, name: annotation}
    return call
