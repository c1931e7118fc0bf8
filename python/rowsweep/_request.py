"""Turns keyword arguments into the words of a request, and runs it."""

from __future__ import annotations

import logging
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from typing_extensions import Self, TypedDict

from ._board import Board, Grid
from ._integers import Integer, word


class Options(TypedDict, total=False):
    """The options of the command line, with `_` for `-`. One that is None is left out."""

    k: Integer | Mapping[str, Integer] | None
    mod: Integer | None
    by: str | Sequence[str] | None
    up_to: Integer | None
    at: str | None
    wrap: str | None
    data: Mapping[str, Grid] | None
    strategy: str | None
    budget: float | None
    threads: Integer | None
    memory: Integer | None
    checkpoint: str | os.PathLike[str] | None
    checkpoint_every: float | None
    progress: bool | Callable[[str, float | None], object] | None


def words(board: Grid, options: Mapping[str, Any]) -> tuple[list[str], dict[str, str]]:
    """The words for a board and some options, and the texts of the files that they name."""
    given = {name: value for name, value in options.items() if value is not None and name != "progress"}
    if unknown := given.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option `{min(unknown)}`: a problem's parameters go to `with_parameters`")
    found: list[str] = []
    files: dict[str, str] = {}
    if board is not None:
        whole = Board(board, wrap=given.pop("wrap", None), data=given.pop("data", None))
        found, files = list(whole._words), whole._files
    for name, value in given.items():
        if name == "k":
            fixed = value.items() if isinstance(value, Mapping) else [(None, value)]
            found += [f"-k={'' if grade is None else f'{grade}='}{word(number, 'k')}" for grade, number in fixed]
        elif name == "by":
            found += [f"--by={grade}" for grade in ([value] if isinstance(value, str) else value)]
        elif name == "checkpoint":
            found.append(f"--checkpoint={os.fspath(value)}")
        else:
            text = word(value, name) if name in ("mod", "up_to", "threads", "memory") else value
            found.append(f"--{name.replace('_', '-')}={text}")
    return found, files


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
