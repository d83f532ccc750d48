"""Mixtures of mixtures may reach one model by many routes. It is still asked each thing once."""

from collections.abc import Callable, Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

Answer = TypeVar("Answer")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


def sharing_answers(answers: Iterable[Answer]) -> list[Answer]:
    """Compute these. What `once` finds is kept until the outermost such call ends."""
    if _answers.get() is not None:
        return list(answers)
    token = _answers.set({})
    try:
        return list(answers)
    finally:
        _answers.reset(token)


def once(method: Callable[..., Answer], *arguments: Any, key: Hashable = None) -> Answer:
    """`method(*arguments)`. The `key` stands for arguments that cannot be hashed."""
    if (answers := _answers.get()) is None:
        return method(*arguments)
    question = (method, key or arguments)
    if question not in answers:
        answers[question] = method(*arguments)
    answer: Answer = answers[question]
    return answer


@dataclass(frozen=True, eq=False)
class State:
    """The states of a mixture's parts. Equal ones are one object, so that hashing and comparing
    do not follow every route either."""

    parts: tuple[Hashable, ...]


_states: WeakValueDictionary[tuple[Hashable, ...], State] = WeakValueDictionary()


def state_of(parts: Iterable[Hashable]) -> State:
    key = tuple(parts)
    return _states.get(key) or _states.setdefault(key, State(key))
