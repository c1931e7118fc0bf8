"""This module deals the terms of a sequence out to a Dask cluster. Those that share a sweep are one task."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from distributed import Client
from typing_extensions import Unpack

from ._board import Board, Grid, with_board_options
from ._errors import TooLarge
from ._problem import Problem
from ._request import Observer, Options
from ._tasks import Task, Workers, need

_Strip = list[tuple[int, int, int]]
"""The number, M and N of each term that one sweep gives."""


@dataclass(frozen=True)
class _Sequence:
    problem: Problem
    command: str
    board: Board
    shape: dict[str, Any]

    def need(self, strip: _Strip, is_given: bool, **options: Unpack[Options]) -> int:
        request = self.problem._request(self.command, self.board, options, only=strip[-1:], **self.shape)
        with Observer(options.get("progress")) as observer:
            return need(self.problem._engine.explain_last(request, observer), is_given)

    def compute(self, strip: _Strip, **options: Unpack[Options]) -> tuple[dict[int, Any], TooLarge | None]:
        """Returns the finished terms, and the refusal of the rest."""
        try:
            return self.problem._terms(self.command, self.board, options, only=strip, **self.shape), None
        except TooLarge as refusal:
            return refusal.partial if isinstance(refusal.partial, dict) else {}, refusal


def terms(
    command: str, client: Client, problem: Problem, board: Grid, shape: dict[str, Any], options: Options
) -> tuple[dict[int, Any], TooLarge | None]:
    """Returns the finished terms in order, and the refusal of the first that is missing."""
    board, options = with_board_options(board, options)
    workers, sequence = Workers(client, options), _Sequence(problem, command, board, shape)
    strips = dict(enumerate(problem._engine.strips(problem._request(command, board, options, **shape), Observer(None))))
    is_given = options.get("memory") is not None
    needs = workers.estimates({key: partial(sequence.need, strip, is_given) for key, strip in strips.items()})
    found: dict[int, Any] = {}
    refusals: dict[int, TooLarge] = {}
    while strips:
        tasks = {key: Task(partial(sequence.compute, strip), needs[key]) for key, strip in strips.items()}
        for key, (finished, refusal) in workers.results(tasks):
            found |= finished
            left = [term for term in strips.pop(key) if term[0] not in found]
            # An estimate is of the last term alone, so the others get a second try with all the memory of a worker.
            if left and not is_given and needs[key] < workers.most_memory:
                strips[key], needs[key] = left, workers.most_memory
            elif left:
                refusals[left[0][0]] = refusal
    return dict(sorted(found.items())), refusals[min(refusals)] if refusals else None
