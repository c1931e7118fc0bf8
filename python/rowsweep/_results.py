"""These are the results of questions, other than integers and configurations."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import BadInput, Error
from ._floats import Float, WideFloat
from ._graph import Vertices, cell
from ._integers import whole


class Plot:
    """An SVG picture. A notebook shows it, and `str` gives its text."""

    def __init__(self, picture: _native.Picture) -> None:
        self._picture = picture

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file. One that exists is replaced only once the new one is complete."""
        self._picture.save(path)

    def __str__(self) -> str:
        return self._picture.svg()

    def _repr_svg_(self) -> str:
        return str(self)


class Drawable:
    """A result that a notebook shows as its picture, if it has one."""

    _picture: _native.Picture | None = None

    def plot(self) -> Plot:
        """The picture that `--plot` would draw."""
        if self._picture is None:
            raise BadInput("this result has no picture: it is too large, a copy, or of a kind that is not drawn")
        return Plot(self._picture)

    def _repr_svg_(self) -> str | None:
        try:
            return str(self.plot())
        except Error:
            return None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_picture"}


@dataclass(frozen=True)
class SymmetryClass:
    """`size` members of a group, each of which leaves `fixed` configurations as they are: a number, or a dict for a table.

    `motion` is that of one member. If values are renamed, `cycles` has the lengths of the cycles that divide its order.
    """

    motion: str
    cycles: tuple[int, ...] | None
    size: int
    fixed: Any


@dataclass(frozen=True)
class SymmetryGroup:
    """The group that a result is counted up to. The identity is the first of its `classes`."""

    order: int
    classes: tuple[SymmetryClass, ...]


class Counts(Drawable, dict[Any, Any]):
    """A table or a sequence: counts by grade, by a tuple of grades, or by N."""

    grades: tuple[str, ...] = ()
    """The names of a table's grades."""
    symmetry: SymmetryGroup | None = None
    """The group, if this is a table up to symmetry and was not merged from shards."""


class Report(Drawable, dict[str, Any]):
    """What `explain`, `bench`, `check` or `show` has found, under the keys of the command's JSON."""


class Optimum(NamedTuple):
    """The best grade that occurs, and how many configurations have it."""

    grade: int
    count: int  # type: ignore[assignment]


@dataclass(frozen=True)
class Growth:
    """How fast a count grows. `bounds` hold `per_row`, and agree to about 12 digits if it has `converged`.

    Extreme weights may put `per_row` and `per_cell` past the range of floats, and then they are `WideFloat`s.
    """

    per_row: float
    per_cell: float
    bounds: tuple[float, float]
    converged: bool
    densities: dict[str, Float | None] = field(default_factory=dict, hash=False)
    """The mean of each grade for one cell of an endless strip, or None where that is not known."""
    eigenvalues: tuple[Float | WideFloat, ...] = ()
    """The largest moduli for one row, descending and with repeats: one, unless more were asked for."""


@dataclass(frozen=True)
class Placement:
    """A tile on the board, with each `(x, y)`, `(x, y, z)` or vertex that it covers."""

    name: str
    orientation: int
    cells: tuple[Any, ...]


def placement(tile: tuple[str, int, Sequence[Sequence[int]]], vertices: Vertices) -> Placement:
    name, orientation, cells = tile
    return Placement(name, orientation, tuple(cell(each, vertices) for each in cells))


@dataclass(frozen=True)
class Formula:
    """A generating function in lowest terms, by ascending powers. Its coefficients are integers unless a weight is not.

    From term `holds_from` on, a(n) is the sum of `recurrence[i]` times a(n - 1 - i).
    """

    text: str
    numerator: list[Any] = field(repr=False)
    denominator: list[Any] = field(repr=False)
    recurrence: list[Any] = field(repr=False)
    holds_from: int = field(repr=False)

    def sympy(self, symbol: Any = "x") -> Any:
        """The same as a SymPy expression, in a symbol or the one of this name. It needs the extra `sympy`."""
        import sympy

        x = sympy.Symbol(symbol) if isinstance(symbol, str) else symbol
        above, below = (sympy.Poly(side[::-1], x).as_expr() for side in (self.numerator, self.denominator))
        return above / below

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Polynomial:
    """A count as a polynomial in n, or in m and n. It holds wherever they are at least `holds_from`.

    `monomials` has each coefficient by the exponents of m and n. It fails below `holds_from`, unless `sharp` is false
    because that board was too large to count.
    """

    text: str
    monomials: dict[tuple[int, int], Any] = field(repr=False, hash=False)
    holds_from: int
    sharp: bool = field(repr=False)

    def __call__(self, n: SupportsIndex, *, m: SupportsIndex | None = None) -> Any:
        """The count that it gives, which is an `int` if it is whole. It refuses sizes below `holds_from`."""
        if m is None and any(power for power, _ in self.monomials):
            raise BadInput("this polynomial has two variables: give m= too")
        at_m, at_n = whole(n if m is None else m, "m"), whole(n, "n")
        if min(at_m, at_n) < self.holds_from:
            raise BadInput(f"this polynomial holds only from {self.holds_from} on: ask `count` about smaller boards")
        value = sum(coefficient * at_m**i * at_n**j for (i, j), coefficient in self.monomials.items())
        return value.numerator if value.denominator == 1 else value

    def sympy(self) -> Any:
        """The same as a SymPy expression in the symbols m and n. It needs the extra `sympy`."""
        import sympy

        return sympy.Poly.from_dict(dict(self.monomials), *sympy.symbols("m n")).as_expr()

    def __str__(self) -> str:
        return self.text


@dataclass(eq=False)
class Marginals(Drawable):
    """How many of the `total` configurations use each part of the board.

    A rule has `cells`, or `placements`, or on the square grid `right` and `down`, or else `edges`, by their two ends.
    Grids hold Python integers by `[y, x]`, by `[z, y, x]`, or in the order of `vertices`, with 0 at a hole.
    Edges with the same ends, as a tiny torus has, are added up. With weights, each number is a total weight.
    """

    total: Any
    cells: NDArray[Any] | None = None
    right: NDArray[Any] | None = None
    down: NDArray[Any] | None = None
    placements: dict[Placement, Any] | None = None
    edges: dict[tuple[Any, Any], Any] | None = None
    vertices: Vertices = field(default=None, repr=False)
    _is_reduced: bool = field(default=False, init=False, repr=False)

    @property
    def shares(self) -> Any:
        """Each count over the `total`, as floats, however large the counts are. They are NaN if the total is 0.

        It is an array like `cells`, or for edges an array of the two like `right` and `down`, or a dict like the others.
        """
        if self._is_reduced:
            raise BadInput("residues give no shares of the total: drop mod=")

        def share(count: Any) -> float:
            part = count / self.total if self.total else math.nan
            return 0.0 if isinstance(part, WideFloat) else float(part)

        for listed in (self.placements, self.edges):
            if listed is not None:
                return {key: share(count) for key, count in listed.items()}
        counts = np.array([self.right, self.down], dtype=object) if self.cells is None else self.cells
        return np.vectorize(share, otypes=[float])(counts)


def _by_grade(entries: list[tuple[list[int], int]]) -> dict[Any, int]:
    return {grades[0] if len(grades) == 1 else tuple(grades): count for grades, count in entries}


def table(reply: tuple[Any, ...]) -> Counts:
    """Makes a table of the engine's reply. A plain count has no grades, and so the key `()`."""
    names, entries, group = reply
    counts = Counts(_by_grade(entries))
    counts.grades = tuple(names)

    def symmetry_class(motion: str, cycles: list[int] | None, size: int, fixed: Any) -> SymmetryClass:
        fixed = _by_grade(fixed) if names else _by_grade(fixed).get((), 0)
        return SymmetryClass(motion, None if cycles is None else tuple(cycles), size, fixed)

    if group is not None:
        order, classes = group
        counts.symmetry = SymmetryGroup(order, tuple(symmetry_class(*each) for each in classes))
    return counts


def optimum(reply: tuple[Any, ...]) -> Optimum | None:
    return next((Optimum(*entry) for entry in table(reply).items()), None)


def terms(command: str, reply: list[tuple[int, Any]]) -> dict[int, Any]:
    """Makes the answers for each N of the engine's reply."""
    if command == "sequence":
        return Counts(reply)
    return {n: table(term) if command == "table" else optimum(term) for n, term in reply}


def formula(reply: tuple[Any, ...]) -> Formula | Polynomial:
    text, first, *rest = reply
    return Formula(*reply) if len(reply) == len(fields(Formula)) else Polynomial(text, dict(first), *rest)


def growth(reply: tuple[Any, ...]) -> Growth:
    per_row, per_cell, bounds, converged, densities, eigenvalues = reply
    return Growth(per_row, per_cell, bounds, converged, dict(densities), tuple(eigenvalues))


def marginals(reply: tuple[Any, ...], given: Vertices) -> Marginals:
    """Makes marginals of the engine's reply. The `given` vertices, if there are any, take the place of their names."""
    total, grids, placements, edges, names = reply
    vertices = names if given is None else given
    arrays = {name: np.array(counts, dtype=object).reshape(shape) for name, counts, shape in grids}
    result = Marginals(total, arrays.get("cells"), arrays.get("right"), arrays.get("down"), vertices=vertices)
    if edges is not None:
        result.edges = {}
        for (first, second), count in edges:
            ends = cell(first, vertices), cell(second, vertices)
            result.edges[ends] = result.edges.get(ends, 0) + count
    elif not grids:
        result.placements = {placement(tile, vertices): count for tile, count in placements}
    return result


def merge(shards: Iterable[str | os.PathLike[str]]) -> Any:
    """The count or the table that some shards add up to. Each is the path of a shard file, or its text."""
    paths, texts = [], []
    for shard in [shards] if isinstance(shards, str | os.PathLike) else shards:
        if isinstance(shard, str) and shard.lstrip().startswith("{"):
            texts.append(shard)
        else:
            paths.append(shard)
    reply, picture = _native.merge(paths, texts)
    counts = table(reply)
    counts._picture = picture
    return counts if counts.grades else counts[()]
