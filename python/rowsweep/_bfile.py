"""Results become b-files here: the form in which the OEIS takes terms."""

import logging
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from . import _native
from ._integers import word
from ._results import Optimum


def _text(value: Any) -> str:
    if isinstance(value, Fraction) and value.denominator > 1:
        return word((value.numerator, value.denominator), "/")
    return word(value.numerator if isinstance(value, Fraction) else value)


def _term(term: Any) -> str | list[tuple[tuple[int, ...], str]] | None:
    if isinstance(term, Mapping):
        return [(grade if isinstance(grade, tuple) else (grade,), _text(term[grade])) for grade in sorted(term)]
    return None if term is None else _text(term.grade if isinstance(term, Optimum) else term)


def bfile(terms: Mapping[int, Any]) -> str:
    """The text that `--format bfile` gives for a sequence, or for the tables or optima of a range of N."""
    text, notes = _native.b_file([(n, _term(term)) for n, term in terms.items()])
    for note in notes:
        logging.getLogger("rowsweep").warning("%s", note)
    return text
