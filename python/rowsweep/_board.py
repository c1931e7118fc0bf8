"""A board is a size, a map or a graph, with its wrap and its data. It holds all that it needs, so it can go to a cluster."""

from __future__ import annotations

import math
import os
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._errors import BadInput
from ._graph import Vertices, edge_list, is_networkx, vertex_values
from ._integers import integer, word
from ._request import Options, Request
from ._results import Drawable, Plot

HOLE = -1
"""No cell, in a map or in a configuration."""

FREE = -2
"""A cell that may hold any value, in a map of integers."""

Grid: TypeAlias = Any
"""A path, text with a line for each row, or an array or a list of rows or of layers."""

Legend: TypeAlias = Mapping[Any, str | int] | str
"""The meaning of each character of a map: "free", "hole", or the value to pin. Text is read as `--legend` reads it."""

_SIZE = re.compile(r"[\dMN(][\dMNe_^+*()-]*([xX×][\dMN(][\dMNe_^+*()-]*){1,2}")


def _field(value: Any, what: str, *, is_map: bool) -> int | str:
    """Returns one cell of a grid as an integer, or as text for the engine to read."""
    if isinstance(value, bool | np.bool_):
        return (FREE if value else HOLE) if is_map else int(value)
    is_float = isinstance(value, float | np.floating)
    if not is_map and (
        value is None or (is_float and math.isnan(value)) or (isinstance(value, str) and not value.strip())
    ):
        return "?"
    if is_float and not float(value).is_integer():
        raise BadInput(f"a cell of {what} is {value}, which is no integer: round the array, or scale it")
    if is_float and abs(value) > 2**53:
        raise BadInput(f"a cell of {what} is {value}, and so large a float may have been rounded: give integers")
    return int(value) if is_float else integer(value, f"a cell of {what}")


def _read(grid: Grid, what: str, *, is_map: bool) -> np.ndarray[Any, Any] | str:
    """Returns the rows of a grid as an array of integers, or as text for the engine to read if any of them holds text."""
    rows = _rows(grid)
    if _has_layers(rows, is_map=is_map):
        return _layers_text([_read(layer, what, is_map=is_map) for layer in rows], is_map=is_map)
    if not isinstance(rows, list | tuple) or not all(hasattr(row, "__iter__") for row in rows):
        sizes = "; a size is a tuple, such as (4, 4)" if is_map else ""
        raise BadInput(f"{what} is {grid!r:.60}: give an array, a list of rows or layers, or a path{sizes}")
    rows = [
        [row] if isinstance(row, str) and not is_map else [_field(value, what, is_map=is_map) for value in row]
        for row in rows
    ]
    if not any(rows) or any(isinstance(value, str) for row in rows for value in row):
        if is_map and any(len(word(value)) != 1 and value not in (FREE, HOLE) for row in rows for value in row):
            raise BadInput(
                "a map with text in it has one character for each cell: for pins above 9, give only integers"
            )
        return grid_text(rows, is_map=is_map)
    try:
        return np.array(rows, dtype=np.int64)
    except (ValueError, OverflowError):
        raise BadInput(f"{what} is no grid: give rows of equal length, and integers from -2^63 to 2^63-1") from None


def _layers_text(layers: list[np.ndarray[Any, Any] | str], *, is_map: bool) -> str:
    """Returns the text of a file with these layers. In a map, a pin of several digits needs blanks between the cells."""
    arrays = [layer for layer in layers if isinstance(layer, np.ndarray)]
    is_spaced = is_map and any(array.max() > 9 or array.min() < FREE for array in arrays)
    if is_spaced and any(array.shape[1] == 1 for array in arrays):
        raise BadInput("a box that is one cell wide takes only pins from 0 to 9: add a column of `HOLE`")
    texts = (
        layer if isinstance(layer, str) else grid_text(layer.tolist(), is_map=is_map, is_spaced=is_spaced)
        for layer in layers
    )
    return "".join(f"|\n{text}" for text in texts)


def _rows(grid: Grid) -> Any:
    if hasattr(grid, "to_numpy"):
        grid = grid.to_numpy(dtype=object, na_value=None) if hasattr(grid, "isna") else grid.to_numpy()
    return grid.tolist() if hasattr(grid, "tolist") else grid


def _has_layers(rows: Any, *, is_map: bool) -> bool:
    """Returns whether the first entry of the first item is itself a row, and not a cell."""
    first = _rows(rows[0]) if isinstance(rows, list | tuple) and rows else None
    inner = first[0] if isinstance(first, list | tuple) and first else None
    return isinstance(inner, list | tuple | np.ndarray) or (is_map and isinstance(inner, str) and len(inner) > 1)


def _size_of_fields(grid: Grid) -> tuple[int, int] | str | None:
    """Returns the size of a grid whose rows list their fields. That of a text is for the engine to find."""
    rows = _rows(grid)
    if _has_layers(rows, is_map=False):
        return f"{word(_size_of_fields(rows[0]), 'x')}x{len(rows)}"
    has_fields = (
        isinstance(rows, list | tuple) and rows and all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    )
    return (len(rows[0]), len(rows)) if has_fields else None


def _legend_entry(mark: Any, meaning: str | int) -> str:
    if len(str(mark)) != 1:
        raise BadInput(f"the legend names {mark!r:.60}: give single characters or digits, as in {{'P': 'free'}}")
    words: dict[str | int, str] = {FREE: "free", HOLE: "hole"}
    return f"{mark}={words.get(meaning, meaning)}"


def _without_indent(text: str) -> str:
    """A triple-quoted map may start right after its quotes, so that only its later lines are indented."""

    def is_rectangle(lines: str) -> bool:
        return len({len(line) for line in lines.splitlines() if line.strip()}) == 1

    first, _, rest = text.partition("\n")
    flush = f"{first}\n{textwrap.dedent(rest)}"
    is_later_indented = first[:1].strip() and rest.startswith((" ", "\t"))
    return flush if is_later_indented and is_rectangle(flush) and not is_rectangle(text) else text


def hold(source: Grid, what: str, label: str, files: dict[str, str], *, is_map: bool) -> np.ndarray[Any, Any] | str:
    """Returns a grid's array, or the name under which its text is put in `files`. The engine words the error for a bad file."""
    if not isinstance(source, str | os.PathLike):
        source = _read(source, what, is_map=is_map)
    if isinstance(source, np.ndarray):
        return source
    if isinstance(source, str) and "\n" in source:
        files[label] = _without_indent(source) if is_map else source
        return label
    path = os.path.join(os.curdir, source)
    if os.path.isfile(path) and os.path.getsize(path) <= 16 << 20:
        try:
            files[path] = Path(path).read_text("utf-8")
        except (OSError, UnicodeError):
            pass
    return path if isinstance(source, os.PathLike) or path in files else str(source)


def _are_sides(shape: tuple[Any, ...]) -> bool:
    """Returns whether a tuple is a size, such as ("2N", "N+1"), and not the lines of a map."""
    if all(isinstance(side, str) for side in shape):
        return bool(_SIZE.fullmatch("x".join(shape))) and any("N" in side for side in shape)
    return not all(hasattr(side, "__iter__") for side in shape)


def grid_text(rows: list[list[Any]], *, is_map: bool, is_spaced: bool = False) -> str:
    """Returns the text of a file with these rows."""
    marks, separator = ({FREE: ".", HOLE: "#"}, " " if is_spaced else "") if is_map else ({}, " ")
    return "".join(separator.join(word(marks.get(value, value)) for value in row) + "\n" for row in rows) or "\n"


class Board(Drawable):
    """A board. Wherever one is wanted, its `shape` alone will do.

    `shape` is a size, as `(width, length)`, `(width, length, height)` or `"6x100"`, a map, or a networkx graph. A map is
    the path of a map file, its text, a list of its lines, or an array by `[y, x]` or `[z, y, x]`: of booleans, which are
    true at the cells, or of `FREE`, `HOLE` and pinned values.
    `graph` takes the place of `shape`: a networkx graph, a list of pairs of vertices, or the path or text of an edge list.
    Its `data` are dicts by vertex, or lists in the order of the vertices.
    `wrap` names the sides to join, such as "x" or "torus". `legend` says what a map's characters mean, as in
    `{"P": "free", "H": "hole", "#": 1}`. `data` gives grids of integers by name, as arrays, texts or paths. It gives the
    size too if there is no `shape`. Files are read at once.
    """

    def __init__(
        self,
        shape: Grid = None,
        *,
        graph: Any = None,
        wrap: str | None = None,
        data: Mapping[str, Grid] | None = None,
        legend: Legend | None = None,
    ) -> None:
        self._files: dict[str, str] = {}
        self._options: list[tuple[str, Any]] = []
        self._shape: Any
        self._vertices: Vertices = None
        """The vertices as they were given, unless the graph was given as a file."""
        if is_networkx(shape) and graph is None:
            shape, graph = None, shape
        if isinstance(shape, Board):
            self._shape, self._options, self._files = shape._shape, list(shape._options), dict(shape._files)
            self._vertices = shape._vertices
        elif shape is None or (isinstance(shape, str) and _SIZE.fullmatch(shape)):
            self._shape = shape
        elif isinstance(shape, tuple) and len(shape) in (2, 3) and _are_sides(shape):
            sides = tuple(map(integer, shape, ("width", "length", "height")))
            if any(side.startswith("-") if isinstance(side, str) else side < 0 for side in sides):
                raise BadInput("a side of the board is negative: give 0 or more")
            self._shape = sides if len(sides) == 2 else "x".join(map(word, sides))
        else:
            self._shape = hold(shape, "the board", "(map)", self._files, is_map=True)
        if graph is not None:
            if not isinstance(graph, str | os.PathLike):
                graph, self._vertices = edge_list(graph)
            self._options.append(("graph", hold(graph, "the graph", "(graph)", self._files, is_map=False)))
        if wrap is not None:
            self._options.append(("wrap", wrap))
        if isinstance(legend, Mapping):
            self._options.extend(("legend", _legend_entry(*entry)) for entry in legend.items())
        elif legend is not None:
            self._options.append(("legend", legend))
        if not isinstance(data, Mapping | None):
            raise BadInput("`data` must give each grid a name: write it like data={'weight': grid}")
        for name, grid in ({} if data is None else data).items():
            what = f"the data `{name}`"
            held = hold(self._by_vertex(grid, what), what, f"(data {name})", self._files, is_map=False)
            self._options.append(("data", (name, held)))
            if self._shape is None and not self._is_graph():
                self._shape = _size_of_fields(grid)

    def _is_graph(self) -> bool:
        return any(keyword == "graph" for keyword, _ in self._options)

    def _by_vertex(self, values: Grid, what: str) -> Grid:
        """Returns the values of a graph's vertices in a form that `hold` takes. Any others stay as they are."""
        if not self._is_graph() or isinstance(values, str | os.PathLike):
            return values
        if not hasattr(values, "items"):
            if self._vertices is None or len(values) != len(self._vertices):
                return [_rows(values)]
            values = dict(zip(self._vertices, values, strict=True))
        return vertex_values((vertex, word(_field(value, what, is_map=False))) for vertex, value in values.items())

    def plot(self) -> Plot:
        """The board with its holes and pins."""
        if self._shape is None and not self._is_graph():
            raise BadInput("this board takes its size from a file of data: draw a sample of it, with `plot_data`")
        options = [option for option in self._options if option[0] in ("legend", "graph")]
        return Plot(_native.draw_board(Request("count", self._shape, [], options, self._files)))

    def __repr__(self) -> str:
        shape = "(map)" if isinstance(self._shape, np.ndarray) else word(self._shape or "(of its data)", "x")
        shape = "of a" if self._is_graph() else shape
        options = (f" {key}={value[0] if key == 'data' else value}" for key, value in self._options)
        return f"<Board {shape + ''.join(options):.200}>"


def with_board_options(board: Grid, options: Options) -> tuple[Board, Options]:
    """Returns the board with the options that describe it, and the other options."""
    graph, wrap = options.get("graph"), options.get("wrap")
    board = Board(board, graph=graph, wrap=wrap, data=options.get("data"), legend=options.get("legend"))
    return board, {**options, "graph": None, "wrap": None, "data": None, "legend": None}
