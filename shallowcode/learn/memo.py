"""Two caches that cost less than those of `functools`, where it matters."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Key = TypeVar("Key")
Value = TypeVar("Value")
Method = TypeVar("Method", bound=Callable[..., Any])


class Memo(dict[Key, Value]):
    """`memo[key]` is `function(key)`. It starts afresh when it is full.

    A hit costs half of one in `lru_cache`, which must also relink its entries.
    """

    def __init__(self, function: Callable[[Key], Value], most: int) -> None:
        self._function, self._most = function, most

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._function(key)
        return value


def remembered(method: Method) -> Method:
    """Keep a method's answers in its object.

    `cache(self.method)` would make a cycle, and so keep the object's note in memory until the collector runs.
    """
    name = f"{method.__name__}_answers"

    @wraps(method)
    def answer(self: object, *arguments: object) -> object:
        answers = vars(self).setdefault(name, {})
        if arguments not in answers:
            answers[arguments] = method(self, *arguments)
        return answers[arguments]

    return cast(Method, answer)
