"""A question's keywords become the fields of the engine's request here, and an observer follows the run."""

from __future__ import annotations

import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from typing_extensions import Self, TypedDict

from ._errors import BadInput
from ._integers import Integer, integer, span, word
from ._weights import Weights, each_weight


class Options(TypedDict, total=False):
    """The options of the command line, with `_` for `-`. One that is None is left out."""

    k: Integer | range | Mapping[str, Integer | range] | None
    weight: Weights | None
    mod: Integer | None
    by: str | Sequence[str] | None
    up_to: Integer | None
    at: str | None
    graph: Any
    wrap: str | None
    symmetric: bool | str | Sequence[str] | None
    up_to_symmetry: bool | str | Sequence[str] | None
    data: Mapping[str, Any] | None
    legend: Mapping[Any, str | int] | str | None
    plot_data: str | None
    plot_regions: str | None
    strategy: str | None
    exact: str | None
    budget: float | None
    threads: Integer | None
    memory: Integer | None
    checkpoint: str | os.PathLike[str] | None
    checkpoint_every: float | None
    progress: bool | Callable[[str, float | None], object] | None


class Request(NamedTuple):
    """What the engine is asked. A value is a text, a number, an array of integers, or a pair of values."""

    command: str
    shape: Any
    named: list[tuple[str, Any]]
    """The problem's parameters, and the range of N."""
    options: list[tuple[str, Any]]
    """The options by keyword. One that may be repeated has an entry for each value."""
    files: dict[str, str]
    """The texts of maps and grids, by the paths or names that the shape and the options give."""
    problem: str = ""
    wants_fractions: bool = False
    """Whether an exact result is a `Fraction` even where it is whole."""
    only: Sequence[tuple[int, int, int]] = ()
    """The terms that one task of a cluster computes, each as its number, M and N. If there are none, all are wanted."""

    @property
    def verbatim(self) -> list[str]:
        """The user's own texts, which are not respelled where a message shows them."""
        values = [
            self.problem,
            self.shape,
            *(each[-1] if isinstance(each, tuple) else each for _, each in self.options),
        ]
        return [value for value in values if isinstance(value, str)]


def _grades(value: Integer | range) -> int | str:
    """Returns a value of `k`. A range becomes the command line's, which includes both ends."""
    if isinstance(value, tuple | list):
        raise BadInput(f"`k` is {value!r:.60}: give an integer, or a range such as range(1, 6)")
    return word(span(value, "k"), "..") if isinstance(value, range) else integer(value, "k")


def _motions(value: object, name: str) -> Iterator[str]:
    """Yields a list of motions as the command line writes it, or nothing for False."""
    if isinstance(value, Iterable):
        yield value if isinstance(value, str) else ",".join(map(str, value))
    elif not isinstance(value, bool):
        raise BadInput(f'`{name}` is {value!r:.60}: give names such as "half-turn", or True for "all"')
    elif value:
        yield "all"


def each_option(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields the keyword and the value of each option for the engine."""
    for name, value in options.items():
        if value is None or name == "progress":
            continue
        if name not in Options.__annotations__:
            guess = "".join(f"did you mean `{near}`? " for near in get_close_matches(name, Options.__annotations__, 1))
            raise TypeError(f"unknown option `{name}`: {guess}A problem's parameters go to `with_parameters`")
        if name == "k" and isinstance(value, Mapping):
            yield from (("k", (grade, _grades(grades))) for grade, grades in value.items())
        elif name == "k":
            yield name, _grades(value)
        elif name == "weight":
            yield from (("weight", pair) for pair in each_weight(value))
        elif name == "by" and not isinstance(value, str):
            yield from (("by", grade) for grade in value)
        elif name in ("symmetric", "up_to_symmetry"):
            yield from ((name, motions) for motions in _motions(value, name))
        elif name in ("mod", "up_to", "threads", "memory"):
            yield name, integer(value, name)
        else:
            yield name, os.fspath(value) if name == "checkpoint" else value


class Observer:
    """Passes the engine's notes to the logger `rowsweep`, and its progress to a callable or to standard error."""

    def __init__(self, progress: bool | Callable[[str, float | None], object] | None) -> None:
        self._progress = progress
        self._shown_at = time.monotonic()
        self._has_line = False

    def note(self, text: str) -> None:
        logging.getLogger("rowsweep").warning("%s", text)

    def progress(self, stage: str, fraction: float | None) -> None:
        if callable(self._progress):
            self._progress(stage, fraction)
        elif self._progress and time.monotonic() > self._shown_at + 0.25:
            self._shown_at, self._has_line = time.monotonic(), True
            print(
                f"\r{stage}{'' if fraction is None else f' {fraction:4.0%}'}".ljust(20),
                end="",
                file=sys.stderr,
                flush=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._has_line:
            print("\r" + " " * 20, end="\r", file=sys.stderr, flush=True)
        self._has_line = False
