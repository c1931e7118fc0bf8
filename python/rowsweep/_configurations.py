"""Configurations as NumPy arrays that can also draw themselves."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _native
from ._errors import BadInput
from ._integers import parse
from ._results import Drawable, Placement, Plot

_MOST_DRAWN = 16
_MOST_DRAWN_CELLS = 1 << 16


def _values(shown: _native.Shown) -> np.ndarray[Any, Any]:
    if piles := shown.piles:
        return np.array([parse(pile) for pile in piles], dtype=object)
    return np.frombuffer(shown.cells, dtype=np.int64).reshape(shown.shape)


class _Drawn(Drawable, np.ndarray[Any, Any]):
    """Read-only, so that the drawing stays true. Whatever is made from it has no drawing."""

    _shown: list[_native.Shown] | None = None
    _headings = ("", "")

    def _drawn(self) -> list[_native.Shown]:
        if self._shown is None:
            raise BadInput(
                "this array is made from a configuration, and has only its values: use the one that was given"
            )
        return self._shown

    def plot(self) -> Plot:
        """The picture that `--plot` would draw."""
        cells = max((rows * columns for rows, columns in (shown.shape for shown in self._drawn()[:1])), default=1)
        most = max(1, min(_MOST_DRAWN, _MOST_DRAWN_CELLS // max(cells, 1)))
        return Plot(_native.draw(self._drawn()[:most], *self._headings))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(np.ndarray)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray)) if self._shown is None else "\n\n".join(map(str, self._shown))


class Configuration(_Drawn):
    """An array of the values by `[y, x]`, with `HOLE` where there is no cell; or of the sizes of piles.

    `print` draws it as the command does, and a notebook shows its picture.
    """

    @property
    def tiles(self) -> list[Placement]:
        """The tiles of a tiling."""
        return [Placement(name, orientation, tuple(cells)) for name, orientation, cells in self._drawn()[0].tiles]


class Samples(_Drawn):
    """An array with a `Configuration` at each first index."""

    seed: int
    """The seed that draws the same again."""

    total: int
    """The number of configurations that they are drawn from."""

    def __getitem__(self, index: Any) -> Any:
        if self._shown is not None and isinstance(index, int | np.integer) and not isinstance(index, bool):
            return configuration(self._shown[index], self._headings)
        return self.view(np.ndarray)[index]

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))


def configuration(shown: _native.Shown, headings: tuple[str, str]) -> Configuration:
    array = _values(shown).view(Configuration)
    array._shown, array._headings, array.flags.writeable = [shown], headings, False
    return array


def samples(shown: list[_native.Shown], headings: tuple[str, str], seed: int, total: int) -> Samples:
    array = (np.stack([_values(one) for one in shown]) if shown else np.zeros((0, 0, 0), np.int64)).view(Samples)
    array._shown, array._headings, array.flags.writeable = shown, headings, False
    array.seed, array.total = seed, total
    return array
