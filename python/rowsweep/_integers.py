"""Integers of any size are checked here on their way to the engine."""

import operator
from decimal import Decimal
from typing import SupportsIndex

from ._errors import BadInput

Integer = SupportsIndex | str
"""An integer, or text such as "1e9+7", or in a sequence such as "2N+1"."""


def whole(value: SupportsIndex, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise BadInput(f"`{name}` is {value!r:.60}, which is no integer: write it like 10**9 + 7") from None


def natural(value: SupportsIndex, name: str) -> int:
    if (number := whole(value, name)) < 0:
        raise BadInput(f"`{name}` is negative: give 0 or more")
    return number


def integer(value: Integer, name: str) -> int | str:
    """Returns Python's own integer for a value, or the value itself if it is text for the engine to read."""
    return value if isinstance(value, str) else whole(value, name)


def span(values: range, name: str) -> tuple[int, int]:
    """Returns the first and the last value of a range."""
    if not isinstance(values, range) or values.step != 1 or not values:
        raise BadInput(
            f"`{name}` is {values!r:.60}: give a range that is not empty, with a step of 1, such as range(1, 21)"
        )
    return values.start, values.stop - 1


def steps(values: range) -> tuple[int, int | tuple[int, int]]:
    """Returns the range of N as the engine takes it: its first value, and its last with any step."""
    if not isinstance(values, range) or values.step < 1 or not values:
        raise BadInput(f"`n` is {values!r:.60}: give a range that rises and is not empty, such as range(1, 21)")
    return values.start, values[-1] if values.step == 1 else (values[-1], values.step)


def shape(n: range | None, antidiagonals: SupportsIndex | None) -> dict[str, object]:
    """Returns the options that say which terms a sequence has."""
    if (n is None) == (antidiagonals is None):
        raise BadInput("a sequence needs either a range, as in n=range(1, 21), or a number of `antidiagonals`")
    return {
        "N": None if n is None else steps(n),
        "antidiagonals": None if antidiagonals is None else whole(antidiagonals, "antidiagonals"),
    }


def word(value: object, separator: str = "=") -> str:
    """Returns a value as it would be typed, with `separator` within a pair. `str` alone stops at 4,300 digits."""
    if isinstance(value, tuple):
        return separator.join(map(word, value))
    return str(Decimal(value) if isinstance(value, int) else value)
