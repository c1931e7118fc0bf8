"""Integers of any size, to and from the engine."""

import operator
from typing import SupportsIndex

from . import _native
from ._errors import BadInput

Integer = SupportsIndex | str
"""An integer, or text such as "1e9+7"."""


def parse(decimal: str) -> int:
    return int.from_bytes(_native.to_bytes(decimal), "little", signed=True)


def as_bytes(value: int) -> bytes:
    return value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True)


def whole(value: SupportsIndex, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise BadInput(f"`{name}` is {value!r:.60}, which is no integer: write it like 10**9 + 7") from None


def natural(value: SupportsIndex, name: str) -> int:
    if (number := whole(value, name)) < 0:
        raise BadInput(f"`{name}` is negative: give 0 or more")
    return number


def word(value: Integer, name: str) -> str:
    return value if isinstance(value, str) else _native.to_decimal(as_bytes(whole(value, name)))
