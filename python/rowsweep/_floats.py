"""These are the results of decimal weights: floats that know their error, and numbers past the range of floats."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import wraps
from typing import Any

_DIGITS = 12


class Float(float):
    """A float that is within `error` of the true value."""

    error: float = 0.0

    def log(self) -> float:
        """The natural logarithm, as a `WideFloat` has it. It is minus infinity for 0."""
        return math.log(self) if self else -math.inf


def _split(number: Any) -> tuple[float, int]:
    """Returns a mantissa from 1/2 to 1 in size, or 0, and a power of 2, for a real number of any size."""
    if isinstance(number, WideFloat):
        return number._mantissa, number._twos
    if not isinstance(number, numbers.Rational):
        return math.frexp(number)
    exact = Fraction(int(number.numerator), int(number.denominator))
    twos = exact.numerator.bit_length() - exact.denominator.bit_length()
    mantissa, more = math.frexp(exact / Fraction(2) ** twos)
    return mantissa, twos + more


def in_twos(mantissa: float, twos: int, error: float = 0.0) -> Float | WideFloat:
    """Returns `mantissa * 2**twos`, as a `Float` if one holds all its digits. The `error` is that of the mantissa."""
    normal, more = math.frexp(mantissa)
    if normal and math.isfinite(normal) and not sys.float_info.min_exp <= twos + more <= sys.float_info.max_exp:
        return WideFloat(normal, twos + more, error / abs(mantissa))
    number = Float(math.ldexp(mantissa, twos))
    # Two wide floats may cancel, and leave a wide error.
    number.error = math.ldexp(error, twos) if math.frexp(error)[1] + twos <= sys.float_info.max_exp else math.inf
    return number


def log_of_size(number: Any) -> float:
    """Returns the natural logarithm of the absolute value of a real number of any size."""
    mantissa, twos = _split(number)
    return math.log(abs(mantissa)) + twos * math.log(2) if mantissa else -math.inf


def _of_reals(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Lets an operator leave arrays and other objects to their own methods."""

    @wraps(method)
    def checked(self: Any, other: Any) -> Any:
        return method(self, other) if isinstance(other, WideFloat | numbers.Real) else NotImplemented

    return checked


def _relative_error(number: Any) -> float:
    if isinstance(number, WideFloat):
        return number._relative_error
    return number.error / abs(number) if isinstance(number, Float) and number else 0.0


def _rounded(mantissa: float, twos: int, *operands: Any) -> Float | WideFloat:
    """Returns a product or a quotient, whose relative error is the sum of its operands' and its own rounding."""
    return in_twos(mantissa, twos, abs(mantissa) * (sum(map(_relative_error, operands)) + sys.float_info.epsilon))


def _quotient(above: Any, below: Any) -> Float | WideFloat:
    (first, twos), (second, fewer) = _split(above), _split(below)
    return _rounded(first / second, twos - fewer, above, below)


class WideFloat:
    """A number that is too large or too small for a float. It has a float's digits, and an exponent of any size.

    `log()` gives its logarithm, and so does `numpy.log`. It adds, multiplies, divides, compares and takes powers
    with any real number. Such a result has an `error` too, and is a float if it fits one.
    """

    def __init__(self, mantissa: float, twos: int, relative_error: float) -> None:
        self._mantissa, self._twos, self._relative_error = mantissa, twos, relative_error

    @property
    def error(self) -> Float | WideFloat:
        """How far the true value may be from it."""
        return in_twos(abs(self._mantissa) * self._relative_error, self._twos)

    def log(self) -> float:
        """The natural logarithm."""
        return math.log(self._mantissa) + self._twos * math.log(2)

    def __float__(self) -> float:
        raise OverflowError(f"{self} is past the range of a float: use its log(), or divide it by another result")

    def __repr__(self) -> str:
        context = Context(prec=30 + self._twos.bit_length() // 3)
        power = context.fma(context.log10(Decimal(2)), self._twos, context.log10(Decimal(abs(self._mantissa))))
        tens = math.floor(power)
        mantissa = math.copysign(10 ** float(context.subtract(power, tens)), self._mantissa)
        places = math.floor(-math.log10(max(2 * abs(mantissa) * self._relative_error, 10.0**-_DIGITS)))
        digits, carried = f"{mantissa:.{max(0, min(places, _DIGITS - 1))}e}".split("e")
        return f"{digits}e{tens + int(carried):+}"

    def __format__(self, specification: str) -> str:
        return format(Decimal(repr(self)), specification) if specification else repr(self)

    def __neg__(self) -> WideFloat:
        return WideFloat(-self._mantissa, self._twos, self._relative_error)

    def __pos__(self) -> WideFloat:
        return self

    def __abs__(self) -> WideFloat:
        return WideFloat(abs(self._mantissa), self._twos, self._relative_error)

    @_of_reals
    def __add__(self, other: Any) -> Any:
        parts = [(*_split(term), _relative_error(term) + sys.float_info.epsilon) for term in (self, other) if term]
        most = max(twos for _, twos, _ in parts)
        terms = [(math.ldexp(mantissa, twos - most), error) for mantissa, twos, error in parts]
        return in_twos(sum(term for term, _ in terms), most, sum(abs(term) * error for term, error in terms))

    @_of_reals
    def __mul__(self, other: Any) -> Any:
        mantissa, twos = _split(other)
        return _rounded(self._mantissa * mantissa, self._twos + twos, self, other)

    __radd__, __rmul__ = __add__, __mul__

    @_of_reals
    def __sub__(self, other: Any) -> Any:
        return self + -other

    @_of_reals
    def __rsub__(self, other: Any) -> Any:
        return -self + other

    @_of_reals
    def __truediv__(self, other: Any) -> Any:
        return _quotient(self, other)

    @_of_reals
    def __rtruediv__(self, other: Any) -> Any:
        return _quotient(other, self)

    @_of_reals
    def __pow__(self, exponent: Any) -> Any:
        # The power of 2 is kept exact, since a float would lose the digits that its fraction gives.
        exponent = Fraction(exponent)
        twos, rest = divmod(exponent * (self._twos + Fraction(math.log2(abs(self._mantissa)))), 1)
        mantissa = math.pow(math.copysign(1, self._mantissa), exponent) * 2 ** float(rest)
        error = abs(exponent) * (self._relative_error + sys.float_info.epsilon) + sys.float_info.epsilon
        return in_twos(mantissa, twos, abs(mantissa) * error)

    @_of_reals
    def __eq__(self, other: object) -> Any:
        return _split(self) == _split(other)

    def _compared(self, other: Any) -> float:
        """Returns a float with the sign of its difference from another number."""
        difference = self - other
        return difference._mantissa if isinstance(difference, WideFloat) else float(difference)

    __lt__ = _of_reals(lambda self, other: self._compared(other) < 0)
    __le__ = _of_reals(lambda self, other: self._compared(other) <= 0)
    __gt__ = _of_reals(lambda self, other: self._compared(other) > 0)
    __ge__ = _of_reals(lambda self, other: self._compared(other) >= 0)

    def __hash__(self) -> int:
        # Python hashes every number by its residue modulo one prime.
        return hash(Fraction(self._mantissa) * pow(2, self._twos, sys.hash_info.modulus))
