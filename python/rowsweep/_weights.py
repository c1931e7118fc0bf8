"""Weights are checked here on their way to the engine, and a list of them gives a curve."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from . import _native
from ._errors import BadInput, Error
from ._floats import WideFloat, log_of_size
from ._integers import word
from ._results import Drawable, Growth, Plot

Weights = Mapping[str, Any]
"""By grade, an `int`, a `Fraction`, a `float` or text such as "2/3"; or a list of those, for a `Curve`."""


def _by_grade(weights: Weights | None) -> Weights:
    if not isinstance(weights, Mapping | None):
        raise BadInput(f'`weight` is {weights!r:.60}: name the grade, as in weight={{"pieces": 0.5}}')
    return weights or {}


def _is_list(weight: object) -> bool:
    return isinstance(weight, Iterable) and not isinstance(weight, str) and getattr(weight, "ndim", 1) > 0


def each_weight(weights: Weights) -> Iterator[tuple[str, int | float | str]]:
    """Yields each grade with its weight as the engine takes it."""
    for grade, weight in _by_grade(weights).items():
        if isinstance(weight, numbers.Integral):
            yield grade, int(weight)
        elif isinstance(weight, numbers.Rational):
            yield grade, word((int(weight.numerator), int(weight.denominator)), "/")
        elif isinstance(weight, str | Decimal):
            yield grade, weight if isinstance(weight, str) else f"{weight:e}"
        elif isinstance(weight, WideFloat):
            yield grade, repr(weight)
        elif _is_list(weight):
            raise BadInput(f"`{grade}` has a list of weights, which only `count` and `growth` take: give one weight")
        else:
            try:
                yield grade, float(weight)
            except TypeError:
                raise BadInput(
                    f"the weight of `{grade}` is {weight!r:.60}: give an int, a Fraction or a float"
                ) from None


def has_fraction(weights: Weights | None) -> bool:
    """Returns whether an exact result should be a `Fraction` even where it is whole."""
    kinds = _by_grade(weights).values()
    return any(isinstance(each, numbers.Rational) and not isinstance(each, numbers.Integral) for each in kinds)


class Curve(Drawable, dict[Any, Any]):
    """Results by weight, or by a tuple of weights if several grades have a list.

    `Curve(points, "x", "y")` makes one of any other numbers, with these titles on its axes.
    """

    def __init__(self, points: Any = (), x_title: str = "", y_title: str = "") -> None:
        super().__init__(points)
        self._titles = x_title, y_title

    def plot(self, of: str | None = None) -> Plot:
        """The curve. Of growths it shows "per_cell", "per_row", or the density of the grade that `of` names."""
        x_title, y_title = self._titles
        heights = list(self.values())
        if any(isinstance(weight, tuple) for weight in self):
            raise BadInput("a curve is drawn against one weight: give a list for only one grade")
        if heights and isinstance(heights[0], Growth):
            if (of := of or "per_cell") in ("per_cell", "per_row"):
                y_title, heights = f"growth {of.replace('_', ' ')}", [getattr(each, of) for each in heights]
            elif of in heights[0].densities:
                y_title, heights = f"density of {of}", [each.densities[of] for each in heights]
            else:
                raise BadInput(f"`of` is {of!r:.60}: give per_cell, per_row, or one of {list(heights[0].densities)}")
        elif of is not None:
            raise BadInput("only a curve of growths has several things to show: drop `of`")
        points = [(_across(x), log_of_size(y), y < 0) for x, y in zip(self, heights, strict=True) if y is not None]
        return Plot(_native.draw_curve(x_title, y_title, points))


def _across(weight: Any) -> float:
    try:
        return float(Fraction(weight) if isinstance(weight, str) else weight)
    except (ValueError, OverflowError):
        raise BadInput(f"the weight {word(weight):.60} has no place on an axis: give it as a float") from None


def at_each(weights: Weights | None, ask: Callable[[Weights | None], Any], title: str) -> Any:
    """Returns what `ask` gives for the weights, or a `Curve` of that if some of them are lists."""
    lists = {grade: list(weight) for grade, weight in _by_grade(weights).items() if _is_list(weight)}
    if not weights or not lists:
        return ask(weights)
    curve = Curve((), f"weight of {', '.join(lists)}", title)
    try:
        for point in itertools.product(*lists.values()):
            curve[point if len(point) > 1 else point[0]] = ask({**weights, **dict(zip(lists, point, strict=True))})
    except Error as error:
        error.partial = curve
        raise
    return curve
