"""Exact counts of configurations on boards, by transfer matrix.

>>> import rowsweep
>>> rowsweep.Problem(forbid="1../..1", orient="all").count((4, 4), k=3)
276
"""

from . import _native
from ._bfile import bfile
from ._board import FREE, HOLE, Board
from ._configurations import Configuration, Samples
from ._errors import BadInput, Error, TooLarge
from ._floats import Float, WideFloat
from ._native import Mask
from ._problem import Problem, catalogue
from ._results import (
    Counts,
    Formula,
    Growth,
    Marginals,
    Optimum,
    Placement,
    Plot,
    Polynomial,
    Report,
    SymmetryClass,
    SymmetryGroup,
    merge,
)
from ._weights import Curve

__version__ = _native.VERSION

__all__ = [
    "FREE",
    "HOLE",
    "BadInput",
    "Board",
    "Configuration",
    "Counts",
    "Curve",
    "Error",
    "Float",
    "Formula",
    "Growth",
    "Marginals",
    "Mask",
    "Optimum",
    "Placement",
    "Plot",
    "Polynomial",
    "Problem",
    "Report",
    "Samples",
    "SymmetryClass",
    "SymmetryGroup",
    "TooLarge",
    "WideFloat",
    "bfile",
    "catalogue",
    "merge",
]
