"""Configurations are NumPy arrays that can also draw themselves."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn, TypeVar

import numpy as np

from . import _native
from ._errors import BadInput
from ._graph import Vertices, cell
from ._results import Drawable, Placement, Plot, placement

_MOST_DRAWN = 16
_MOST_DRAWN_CELLS = 1 << 16

_Array = TypeVar("_Array", bound="_Drawn")


def _values(shown: _native.Shown) -> np.ndarray[Any, Any]:
    if piles := shown.piles:
        return np.array(piles, dtype=object)
    return np.frombuffer(shown.cells, dtype=np.int64).reshape(shown.shape)


@dataclass(frozen=True)
class _Kept:
    """What a pickle keeps of a configuration beside its values."""

    tiles: Sequence[tuple[str, int, Sequence[Sequence[int]]]]
    text: str
    edges: Sequence[Sequence[Sequence[int]]] = ()

    def __str__(self) -> str:
        return self.text


class _Drawn(Drawable, np.ndarray[Any, Any]):
    """Read-only, so that the drawing stays true. Whatever is computed from it has no drawing."""

    _shown: Sequence[_native.Shown | _Kept] | None = None
    _headings = ("", "")
    vertices: Vertices = None
    """On a graph, the vertex of each value."""

    def _drawn(self) -> Sequence[_native.Shown | _Kept]:
        if self._shown is None:
            raise BadInput(
                "this array is made from a configuration, and has only its values: use the one that was given"
            )
        return self._shown

    def plot(self) -> Plot:
        """The picture that `--plot` would draw."""
        first = self._drawn()[:_MOST_DRAWN]
        shown = [one for one in first if isinstance(one, _native.Shown)]
        if len(shown) < len(first):
            raise BadInput("a pickled configuration has no picture: draw it again from its seed")
        cells = math.prod(shown[0].shape) if shown else 1
        return Plot(_native.draw(shown[: max(1, _MOST_DRAWN_CELLS // max(cells, 1))], *self._headings))

    def __reduce__(self) -> Any:
        kept = self._shown and [_Kept(one.tiles, str(one), one.edges) for one in self._shown]
        return _array, (type(self), np.array(self), vars(self) | {"_shown": kept})

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.__reduce__()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(np.ndarray)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray)) if self._shown is None else "\n\n".join(map(str, self._shown))


class Configuration(_Drawn):
    """An array of the values by `[y, x]`, `[z, y, x]` or vertex, with `HOLE` where there is no cell; or of piles.

    `print` draws it as the command does, and a notebook shows its picture.
    """

    @property
    def tiles(self) -> list[Placement]:
        """The tiles of a tiling."""
        return [placement(tile, self.vertices) for tile in self._drawn()[0].tiles]

    @property
    def edges(self) -> list[tuple[Any, Any]]:
        """The ends of each chosen edge. The values are then the degrees. On the square grid, they give the edges instead."""
        return [(cell(ends[0], self.vertices), cell(ends[1], self.vertices)) for ends in self._drawn()[0].edges]


class Samples(_Drawn):
    """An array with a `Configuration` at each first index."""

    seed: int
    """The seed that draws the same again."""

    total: Any
    """The number of configurations that they are drawn from, or their total weight."""

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update({name: getattr(source, name) for name in ("seed", "total") if hasattr(source, name)})

    def __getitem__(self, index: Any) -> Any:
        values = self.view(np.ndarray)[index]
        if self._shown is not None and isinstance(index, slice):
            return _array(Samples, values, vars(self) | {"_shown": self._shown[index]})
        if self._shown is not None and isinstance(index, int | np.integer) and not isinstance(index, bool):
            own = {"_shown": [self._shown[int(index)]], "_headings": self._headings, "vertices": self.vertices}
            return _array(Configuration, values, own)
        return values

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))


@cache
def _have_dask_pickle() -> None:
    """Dask sends only the values of an array. It falls back on a pickle, which keeps the rest, if its own way declines."""
    from distributed.protocol.serialize import dask_serialize

    def decline(array: _Drawn) -> NoReturn:
        raise NotImplementedError

    dask_serialize.register(_Drawn, decline)


def _array(kind: type[_Array], values: np.ndarray[Any, Any], attributes: dict[str, Any]) -> _Array:
    if "distributed" in sys.modules:
        _have_dask_pickle()
    array = values.view(kind)
    vars(array).update(attributes)
    array.flags.writeable = False
    return array


def configuration(shown: _native.Shown, headings: tuple[str, str], vertices: Vertices) -> Configuration:
    return _array(Configuration, _values(shown), {"_shown": [shown], "_headings": headings, "vertices": vertices})


def samples(
    shown: list[_native.Shown], headings: tuple[str, str], seed: int, listing: _native.Listing, vertices: Vertices
) -> Samples:
    values = np.stack([_values(one) for one in shown]) if shown else np.zeros((0, *listing.shape), np.int64)
    own = {"_shown": shown, "_headings": headings, "seed": seed, "total": listing.total, "vertices": vertices}
    return _array(Samples, values, own)
