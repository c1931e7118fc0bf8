"""Results become b-files here: the form in which the OEIS takes terms."""

import logging
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ._errors import BadInput
from ._integers import word
from ._results import Optimum

_LONGEST_LINE = 1000


def _row(table: Mapping[Any, Any]) -> Iterator[Any]:
    if not all(isinstance(grade, int) and grade >= 0 for grade in table):
        raise BadInput(
            "a row of a b-file is of one grade, from 0 on: give `by` one name, whose grade is never negative"
        )
    return (table.get(grade, 0) for grade in range(max(table, default=-1) + 1))


def _text(value: Any) -> str:
    if isinstance(value, Fraction) and value.denominator > 1:
        return word((value.numerator, value.denominator), "/")
    return word(value.numerator if isinstance(value, Fraction) else value)


def bfile(terms: Mapping[int, Any]) -> str:
    """The text that `--format bfile` gives for a sequence, or for the tables or optima of a range of N."""
    if any(isinstance(term, Mapping) for term in terms.values()):
        numbered = list(enumerate((count for table in terms.values() for count in _row(table)), min(terms)))
    else:
        numbered = [
            (n, term.grade if isinstance(term, Optimum) else term) for n, term in terms.items() if term is not None
        ]
    lines = [f"{word(n)} {_text(value)}" for n, value in numbered]
    if long := next((line for line in lines if len(line) > _LONGEST_LINE), None):
        logging.getLogger("rowsweep").warning(
            "the line of term %.60s has %d characters, and the OEIS asks for at most %d: end a b-file before it",
            long.split()[0],
            len(long),
            _LONGEST_LINE,
        )
    return "".join(f"{line}\n" for line in lines)
