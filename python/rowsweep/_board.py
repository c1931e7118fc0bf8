"""Boards: sizes, maps, wraps and data."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._errors import BadInput
from ._integers import word
from ._results import Drawable, Plot

HOLE = -1
"""No cell, in a map or in a configuration."""

FREE = -2
"""A cell that may hold any value, in a map of integers."""

Grid: TypeAlias = Any
"""A path, text with a line for each row, or a two-dimensional array or list."""

_SIZE = re.compile(r"[\dN][\de_^+-]*[xX×][\dN][\de_^+-]*")


def _rows(grid: Grid, what: str) -> list[Any]:
    rows = grid.tolist() if hasattr(grid, "tolist") else grid
    if not isinstance(rows, list | tuple) or not all(hasattr(row, "__iter__") for row in rows):
        raise BadInput(f"{what} is {grid!r:.60}: give a two-dimensional array, a list of rows, or a path")
    return [row.tolist() if hasattr(row, "tolist") else row for row in rows]


def _mark(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "." if cell else "#"
    mark = {"-1": "#", "-2": "."}.get(text := word(cell, "a cell of the map"), text)  # type: ignore[arg-type]
    if len(mark) != 1:
        raise BadInput(f"a cell of the map is {text:.60}: give FREE, HOLE, or a value from 0 to 9")
    return mark


class Board(Drawable):
    """A board. Wherever one is wanted, its `shape` alone will do.

    `shape` is a size, as `(width, length)` or `"6x100"`, or a map. A map is the path of a map file, its text, a list of
    its lines, or an array by `[y, x]`: of booleans, which are true at the cells, or of `FREE`, `HOLE` and pinned values.
    `wrap` is "x", "y" or "xy". `data` gives grids of integers by name, as arrays or paths. Files are read at once.
    """

    def __init__(self, shape: Grid, *, wrap: str | None = None, data: Mapping[str, Grid] | None = None) -> None:
        self._files: dict[str, str] = {}
        self._words: list[str] = []
        if isinstance(shape, Board):
            self._files, self._words = dict(shape._files), list(shape._words)
        elif isinstance(shape, str) and _SIZE.fullmatch(shape):
            self._words.append(shape)
        elif isinstance(shape, str | os.PathLike):
            self._words.append(self._hold(shape, "(map)"))
        elif isinstance(shape, tuple) and len(shape) == 2 and not all(hasattr(side, "__iter__") for side in shape):
            sides = word(shape[0], "width"), word(shape[1], "length")
            if any(side.startswith("-") for side in sides):
                raise BadInput("a side of the board is negative: give 0 or more")
            self._words.append("x".join(sides))
        else:
            lines = ("".join(map(_mark, row)) + "\n" for row in _rows(shape, "the board"))
            self._words.append(self._hold("".join(lines) or "\n", "(map)"))
        if wrap is not None:
            self._words.append(f"--wrap={wrap}")
        if not isinstance(data, Mapping | None):
            raise BadInput("`data` must give each grid a name: write it like data={'weight': grid}")
        for name, grid in ({} if data is None else data).items():
            if not isinstance(grid, str | os.PathLike):
                rows = _rows(grid, f"the data `{name}`")
                fields = ([row] if isinstance(row, str) else (word(number, name) for number in row) for row in rows)
                grid = "".join(" ".join(line) + "\n" for line in fields) or "\n"
            self._words.append(f"--data={name}={self._hold(grid, f'(data {name})')}")

    def _hold(self, source: str | os.PathLike[str], label: str) -> str:
        """Keeps a file's text, so that the board can be sent to a cluster. The engine words the error for a bad one."""
        if isinstance(source, str) and "\n" in source:
            self._files[label] = source
            return label
        path = os.path.join(os.curdir, source)
        if os.path.isfile(path) and os.path.getsize(path) <= 16 << 20:
            try:
                self._files[path] = Path(path).read_text("utf-8")
            except (OSError, UnicodeError):
                pass
        return path if isinstance(source, os.PathLike) or path in self._files else source

    def _at(self, n: int) -> Board:
        """The board with a number for each side that is N."""
        board = Board(self)
        if _SIZE.fullmatch(self._words[0]):
            board._words[0] = self._words[0].replace("N", word(n, "n"))
        return board

    def plot(self) -> Plot:
        """The board with its holes and pins."""
        return Plot(
            _native.Job("toml", "board", ("values = 10", ""), ["count", self._words[0]], self._files).draw_board()
        )

    def __repr__(self) -> str:
        return f"<Board {' '.join(self._words):.200}>"
