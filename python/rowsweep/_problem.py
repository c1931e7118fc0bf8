"""A problem is a rule with values for its parameters, and each question about it is a method."""

from __future__ import annotations

import copy
import operator
import os
import re
import secrets
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
import tomli_w
from typing_extensions import Unpack

from . import _native, _results
from ._board import Grid, hold, with_board_options
from ._configurations import Configuration, Samples, configuration, samples
from ._errors import BadInput, Error
from ._integers import Integer, integer, natural, shape, steps, word
from ._native import Mask
from ._request import Observer, Options, Request, each_option
from ._results import Counts, Drawable, Growth, Marginals, Optimum, Report, SymmetryGroup
from ._weights import Weights, at_each, has_fraction

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Rows:
    profiles: Callable[[int], Iterable[Hashable]]
    window: int
    allows: Callable[[tuple[Any, ...], Any], object]
    grade: Callable[[tuple[Any, ...], Any], int] | None
    accepts: Callable[[tuple[Any, ...]], object] | None
    cell: Callable[[Any, int], int] | None
    symmetric: bool
    grade_name: str
    is_named: bool
    candidates: Callable[[int, tuple[Any, ...]], Iterable[Hashable] | None] | None = None


_MaskFunction = Callable[[tuple[Mask, ...], Mask], Mask | int]


@dataclass(frozen=True)
class _Masks:
    window: int
    clashes: _MaskFunction
    grades: list[tuple[str, _MaskFunction]]


def _room(shown: _native.Shown) -> int:
    """Estimates the bytes of one sample, in the engine and in the array."""
    return 500 + 4 * len(shown.cells) + 200 * (len(shown.tiles) + len(shown.piles))


def _plain(value: Any) -> Any:
    """Returns a value with Python's own integers for those of NumPy, SymPy or Sage, and without keys that are None."""
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(inner) for inner in value]
    if not isinstance(value, SupportsIndex) or isinstance(value, bool):
        return value
    # The writer of TOML uses `str`, which refuses long integers. A problem file takes them as text too.
    try:
        return int(str(operator.index(value)))
    except ValueError:
        return word(operator.index(value))


def catalogue() -> list[str]:
    """The names of the built-in problems."""
    return _native.catalogue()


class Problem:
    """A rule, with values for its parameters. It can be pickled if its callables can.

    `Problem("knights")` is from the catalogue, and further keywords are its parameters. With no name the keywords are
    the keys of a problem file: `Problem(forbid="11", orient="all")`. The other ways are `from_file`, `from_masks`
    and `from_rows`.

    A question takes a `Board` or its shape, unless the problem has none or `data` gives its size. It takes the options
    of its command as keywords: `k=3`, `k=range(3, 6)` or `k={"up": 4}`, `weight={"up": 0.5}`, `mod`, `by`, `up_to`,
    `at`, `graph`, `wrap`, `legend`, `data`, `symmetric`, `up_to_symmetry`, `plot_data`, `plot_regions`, `strategy`,
    `exact`, `threads`, `memory`, `checkpoint` and `checkpoint_every`.
    `progress=True` shows progress on standard error, and a callable is given the stage and the part that is done.
    Questions release the GIL and stop on Ctrl-C. They raise `BadInput` or `TooLarge`.

    A problem keeps the graphs that it builds, and shares them with the problems that `with_parameters` makes from it.
    """

    def __init__(self, name: str | None = None, /, **keys: Any) -> None:
        if name is not None:
            self._load("catalogue", name, None, keys)
            return
        try:
            text = tomli_w.dumps(_plain(keys))
        except TypeError as error:
            raise BadInput(f"a problem's keys take texts, integers, lists and dicts: {error}") from None
        self._load("toml", "the problem", (text, ""), {})

    def _load(self, kind: str, name: str, source: object, parameters: Mapping[str, Integer]) -> Problem:
        self._kind, self._name, self._source = kind, name, source
        self._parameters: dict[str, int | str] = {}
        shown = self.show()
        self._title: str = shown["about"] or name
        self._known = [parameter["name"] for parameter in shown["parameters"]]
        if kind == "file":
            self._kind, self._source = "toml", (shown["file"], os.path.dirname(os.path.abspath(name)))
            del self._engine
        self._parameters = self.with_parameters(**parameters)._parameters
        return self

    @cached_property
    def _engine(self) -> _native.Engine:
        return _native.Engine(self._kind, self._name, self._source)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], /, **parameters: Integer) -> Problem:
        """The problem in a problem file, which is read at once."""
        return cls.__new__(cls)._load("file", os.fspath(path), path, parameters)

    @classmethod
    def from_masks(
        cls,
        window: int,
        clashes: _MaskFunction,
        grades: Mapping[str, _MaskFunction] | None = None,
    ) -> Problem:
        """A rule of bit operations on rows. Its functions are called on symbolic rows, so it runs as fast as a file.

        `clashes(above, row)` is given the last `window` rows, oldest first, and the next row. It returns the mask of
        the cells that clash, which must be empty. Each of `grades` returns a mask whose bits are counted; by default
        the pieces are. Above the first row stand empty rows, unless the board wraps.
        Checkpoints and shards know the rule by the operations of its functions.
        """
        if not isinstance(grades, Mapping | None):
            raise BadInput('`grades` names each mask: write it like {"pieces": lambda above, row: row}')
        masks = _Masks(min(natural(window, "window"), 2**31), clashes, list((grades or {}).items()))
        return cls.__new__(cls)._load("masks", "the mask rule", masks, {})

    @classmethod
    def from_rows(
        cls,
        profiles: Callable[[int], Iterable[Hashable]],
        window: int,
        allows: Callable[[tuple[Any, ...], Any], object],
        grade: Callable[[tuple[Any, ...], Any], int] | None = None,
        *,
        candidates: Callable[[int, tuple[Any, ...]], Iterable[Hashable] | None] | None = None,
        accepts: Callable[[tuple[Any, ...]], object] | None = None,
        cell: Callable[[Any, int], int] | None = None,
        symmetric: bool = False,
        grade_name: str = "grade",
        name: str | None = None,
    ) -> Problem:
        """A row rule. Its callables run only while a graph is built, and their exceptions come through unchanged.

        `profiles(width)` lists what a row can be. `allows(earlier, next)` says whether a row may follow the last
        `window` rows, which come oldest first, and are fewer near the top. `grade(earlier, next)` is what it adds.
        `candidates(width, earlier)` lists the successors, or a few more, so that not every profile is tried,
        unless it returns None.
        `accepts(last)` says whether the board may end so. `cell(profile, x)` gives a cell's value, for maps and
        samples. `symmetric` lets the engine turn the board. Checkpoints and shards know the rule by its `name`, so
        they need one, and it must change whenever the rule does. Graphs are kept, so the callables must not change
        their answers from one question to the next.
        """
        window = min(natural(window, "window"), 2**31)
        rows = _Rows(
            profiles, window, allows, grade, accepts, cell, bool(symmetric), grade_name, bool(name), candidates
        )
        return cls.__new__(cls)._load("rows", name or "the row rule", rows, {})

    def with_parameters(self, /, **parameters: Integer) -> Problem:
        """The same problem with these values too. A text such as "N" or "2N+1" makes one vary in a sequence."""
        if unknown := parameters.keys() - self._known:
            raise BadInput(
                f"{self._name}: unknown parameter `{min(unknown)}`: it has {', '.join(self._known) or 'none'}"
            )
        problem = copy.copy(self)
        problem._engine = self._engine
        problem._parameters = self._parameters | {name: integer(value, name) for name, value in parameters.items()}
        return problem

    def __repr__(self) -> str:
        return " ".join([f"<Problem {self._name}", *map(word, self._parameters.items())]) + ">"

    def _request(self, command: str, board: Grid, options: Options, **own: Any) -> Request:
        """Builds a request. `own` holds the options that only this command has, and the range `N`."""
        board, options = with_board_options(board, options)
        wants_fractions = has_fraction(options.get("weight")) and options.get("mod") is None
        named = list(self._parameters.items())
        request = Request(command, board._shape, named, board._options, board._files, self._name, wants_fractions)
        request.options.extend(each_option(options))
        request = request._replace(only=own.pop("only", ()))
        for name, value in own.items():
            if name == "of" and command == "rank" and not isinstance(value, _native.Shown):
                value = board._by_vertex(value, "the configuration")
                value = hold(value, "the configuration", "(configuration)", request.files, is_map=True)
            if value is not None:
                (request.named if name == "N" else request.options).append((name, value))
        is_stored = any(keyword in ("checkpoint", "part") for keyword, _ in request.options)
        if is_stored and isinstance(self._source, _Rows) and not self._source.is_named:
            raise BadInput("a checkpoint or a shard must say what rule it is of: give `from_rows` a name")
        return request

    def _ask(self, command: str, board: Grid, options: Options, read: Callable[..., _Result], **own: Any) -> _Result:
        """Asks the engine, and returns what `read` makes of the reply, with its picture if it can have one."""
        with Observer(options.get("progress")) as observer:
            reply, picture, error = self._engine.ask(self._request(command, board, options, **own), observer)
        result = read(reply)
        if isinstance(result, Drawable):
            result._picture = picture
        if isinstance(error, Error):
            error.partial = result
            raise error
        return result

    def count(self, board: Grid = None, **options: Unpack[Options]) -> Any:
        """The number of configurations, or with `k` of those of one grade.

        With `weight` it is their total weight: an `int`, a `Fraction` or a `Float`, as the weights are, or a `WideFloat`
        past the range of floats. A list of weights gives a `Curve` of those.
        """
        board, options = with_board_options(board, options)

        def total(weight: Weights | None) -> Any:
            return self._ask("count", board, options | {"weight": weight}, _results.table)[()]

        return at_each(options.get("weight"), total, "total weight")

    @overload
    def table(self, board: Grid = None, *, n: None = None, **options: Unpack[Options]) -> Counts: ...
    @overload
    def table(self, board: Grid = None, *, n: range, **options: Unpack[Options]) -> dict[int, Counts]: ...
    def table(self, board: Grid = None, *, n: range | None = None, **options: Unpack[Options]) -> Any:
        """The counts that are not 0, by grade, or with several names in `by`, by a tuple of grades.

        With `n` it is a dict of such a table for each N: a triangle.
        """
        if n is None:
            return self._ask("table", board, options, _results.table)
        return self._terms("table", board, options, N=steps(n))

    def burnside(self, board: Grid = None, **options: Unpack[Options]) -> tuple[Any, SymmetryGroup]:
        """The count up to symmetry, by default "all", and the group with the configurations that its members fix."""
        counts = self._ask(
            "count", board, options | {"up_to_symmetry": options.get("up_to_symmetry") or True}, _results.table
        )
        assert counts.symmetry is not None
        return counts[()], counts.symmetry

    def sequence(
        self,
        board: Grid = None,
        *,
        n: range | None = None,
        antidiagonals: SupportsIndex | None = None,
        **options: Unpack[Options],
    ) -> Counts:
        """The count for each N in `n`. N, or a polynomial in it, stands for a side, as in "4xN" or "2Nx2N", for a
        parameter whose value is a text such as "N", or for `k`.

        With `antidiagonals` in place of `n`, it is an array such as "MxN", numbered from 1 as the OEIS reads it.
        """
        terms: Counts = self._terms("sequence", board, options, **shape(n, antidiagonals))
        return terms

    def _terms(self, command: str, board: Grid, options: Options, **own: Any) -> Any:
        """Asks a question of each term of a sequence."""
        return self._ask(command, board, options, partial(_results.terms, command), **own)

    def _optimum(
        self, command: str, board: Grid, n: range | None, antidiagonals: SupportsIndex | None, options: Options
    ) -> Any:
        if n is None and antidiagonals is None:
            return self._ask(command, board, options, _results.optimum)
        return self._terms(command, board, options, **shape(n, antidiagonals))

    @overload
    def max(self, board: Grid = None, *, n: range, **options: Unpack[Options]) -> dict[int, Optimum | None]: ...
    @overload
    def max(
        self, board: Grid = None, *, antidiagonals: SupportsIndex, **options: Unpack[Options]
    ) -> dict[int, Optimum | None]: ...
    @overload
    def max(self, board: Grid = None, **options: Unpack[Options]) -> Optimum | None: ...
    def max(
        self,
        board: Grid = None,
        *,
        n: range | None = None,
        antidiagonals: SupportsIndex | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """The greatest grade that occurs and its count, or None if there is no configuration.

        With `n` or `antidiagonals`, as for `sequence`, it is a dict of those.
        """
        return self._optimum("max", board, n, antidiagonals, options)

    @overload
    def min(self, board: Grid = None, *, n: range, **options: Unpack[Options]) -> dict[int, Optimum | None]: ...
    @overload
    def min(
        self, board: Grid = None, *, antidiagonals: SupportsIndex, **options: Unpack[Options]
    ) -> dict[int, Optimum | None]: ...
    @overload
    def min(self, board: Grid = None, **options: Unpack[Options]) -> Optimum | None: ...
    def min(
        self,
        board: Grid = None,
        *,
        n: range | None = None,
        antidiagonals: SupportsIndex | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """The least grade that occurs and its count, or None if there is no configuration.

        With `n` or `antidiagonals`, as for `sequence`, it is a dict of those.
        """
        return self._optimum("min", board, n, antidiagonals, options)

    def formula(self, board: Grid, **options: Unpack[Options]) -> Any:
        """The `Formula` of the counts on a board such as "4xN": their generating function, for N = 0, 1, 2 and so on.

        Where several sides grow, as in "NxN" or "MxN", it is the `Polynomial` of the count with `k` pieces.
        """
        return self._ask("formula", board, options, _results.formula)

    def growth(self, board: Grid, *, eigenvalues: SupportsIndex = 1, **options: Unpack[Options]) -> Any:
        """The `Growth` of the count with N, on a board such as "12xN". A list of weights gives a `Curve` of those."""
        board, options = with_board_options(board, options)
        how_many = natural(eigenvalues, "eigenvalues")

        def growth(weight: Weights | None) -> Growth:
            return self._ask("growth", board, options | {"weight": weight}, _results.growth, eigenvalues=how_many)

        return at_each(options.get("weight"), growth, "growth")

    def sample(
        self, board: Grid = None, *, n: SupportsIndex = 1, seed: SupportsIndex | None = None, **options: Unpack[Options]
    ) -> Samples:
        """`n` configurations, each exactly uniform or in proportion to its weight; none if there is none.

        A seed gives those of the command.
        """
        seed = secrets.randbits(32) if seed is None else natural(seed, "seed")
        n = natural(n, "n")
        board, options = with_board_options(board, options)
        listing: _native.Listing = self._ask("sample", board, options, lambda listing: listing, seed=seed, n=n)
        with Observer(options.get("progress")) as observer:
            shown = listing.take(observer, 1)
            for first in shown:
                listing.require_room(min(n, 2**64) * _room(first))
            while more := listing.take(observer, 4096):
                shown += more
        return samples(shown, (self._title, f"seed {seed}"), seed, listing, board._vertices or listing.vertices)

    def enumerate(
        self,
        board: Grid = None,
        *,
        from_: SupportsIndex = 0,
        limit: SupportsIndex | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Configuration]:
        """The configurations in reading order, from number `from_` on, found as they are asked for."""
        own = {"from_": natural(from_, "from_"), "limit": None if limit is None else natural(limit, "limit")}
        board, options = with_board_options(board, options)
        listing: _native.Listing = self._ask("enumerate", board, options, lambda listing: listing, **own)
        vertices = board._vertices or listing.vertices

        def each() -> Iterator[Configuration]:
            while True:
                with Observer(options.get("progress")) as observer:
                    batch = listing.take(observer, 64)
                if not batch:
                    return
                yield from (configuration(shown, (self._title, ""), vertices) for shown in batch)

        return each()

    def rank(self, board: Grid = None, *, of: Grid, **options: Unpack[Options]) -> int:
        """The index at which `enumerate` gives a configuration. `of` is a `Configuration`, or a map that pins every cell."""
        # Only the engine's own configuration tells apart tilings whose cells have the same kinds of tile.
        shown = of._shown[0] if isinstance(of, Configuration) and of._shown else None
        return self._ask("rank", board, options, int, of=shown if isinstance(shown, _native.Shown) else of)

    def marginals(self, board: Grid = None, *, of: str | None = None, **options: Unpack[Options]) -> Marginals:
        """For each cell, edge or placement of a tile, the number of configurations that use it.

        With `of`, such as "v == 2", it is for each cell the number in which that holds there.
        """
        board, options = with_board_options(board, options)
        read = partial(_results.marginals, given=board._vertices)
        marginals: Marginals = self._ask("marginals", board, options, read, of=of)
        marginals._is_reduced = options.get("mod") is not None
        return marginals

    def explain(self, board: Grid = None, *, for_: str | None = None, **options: Unpack[Options]) -> Report:
        """What each strategy would take for "count", "table", "max" or "min", and which is chosen, within about two seconds."""
        return self._ask("explain", board, options, Report, for_=for_ or None)

    def bench(self, board: Grid = None, *, n: range | None = None, **options: Unpack[Options]) -> Report:
        """Times each strategy on a count, for at most `budget` seconds; with `n`, on each term of a sequence."""
        return self._ask("bench", board, options, Report, N=None if n is None else steps(n))

    def check(self, board: Grid = None, **options: Unpack[Options]) -> Report:
        """Compares every strategy with brute force, and runs the known answers. Raises `Error` if anything differs."""
        try:
            return self._ask("check", board, options, Report)
        except Error as error:
            if isinstance(error.partial, Report):
                failed = [each for each in error.partial["checks"] if each["verdict"] == "failed"]
                error.args = ("\n".join([str(error), *(f"{each['subject']}: {each['detail']}" for each in failed)]),)
            raise

    def show(self) -> Report:
        """What the problem counts, its parameters and grades, and its `file` if it has one."""
        fixed = [(name, value) for name, value in self._parameters.items() if not re.search("[MN]", word(value))]
        return Report(self._engine.ask(Request("show", None, fixed, [], {}, self._name), Observer(None))[0])

    def shard(
        self, board: Grid = None, *, part: int, parts: int, for_: str = "count", **options: Unpack[Options]
    ) -> str:
        """The text of the shard file for a part, from 1, of a "count" or a "table". `merge` puts them together."""
        if for_ not in ("count", "table"):
            raise BadInput(
                f'only a count or a table can be split into shards: give for_="count" or "table", not {for_!r}'
            )
        numbers = natural(part, "part"), natural(parts, "parts")
        if not 1 <= numbers[0] <= numbers[1] < 2**64:
            raise BadInput("`part` must be from 1 to `parts`, which must be below 2^64: write it like part=2, parts=8")
        return self._ask(for_, board, options, str, part=numbers)
