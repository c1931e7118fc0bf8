"""This module counts on a Dask cluster. It needs the extra `cluster`.

Each task is one of the engine's shards, or the terms of a sequence that share a sweep, and its state vector must fit on one worker.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
import re
import tempfile
from contextlib import closing
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from distributed import Client
from typing_extensions import Unpack

from . import _native
from ._board import Board, Grid, grid_text, with_board_options
from ._errors import BadInput, Error, TooLarge
from ._floats import log_of_size
from ._integers import natural, shape, word
from ._problem import Problem
from ._request import Options
from ._results import Counts, Optimum, merge
from ._strips import terms
from ._tasks import Task, Workers, need
from ._weights import has_fraction

__all__ = ["count", "max", "min", "sequence", "table"]

_Terms = TypeVar("_Terms")


def _explained_need(problem: Problem, board: Board, question: str, is_given: bool, **options: Unpack[Options]) -> int:
    # The plain count is the largest of those that a count up to symmetry takes.
    options["up_to_symmetry"] = None
    return need(problem.explain(board, for_=question, **options), is_given)


def _need(workers: Workers, problem: Problem, board: Board, question: str, options: Options) -> int:
    """Returns the bytes that a task should take. It asks a worker, whose memory counts."""
    is_given = options.get("memory") is not None
    memory: int = workers.estimates({0: partial(_explained_need, problem, board, question, is_given)})[0]
    return memory


def _can_shard(problem: Problem, board: Board, **options: Unpack[Options]) -> bool:
    return (
        not options.get("up_to_symmetry") and problem.explain(board, **options | {"up_to_symmetry": None})["can_shard"]
    )


def _digest(problem: Problem, question: str, board: Board, options: Options) -> str:
    """Returns a hash of all that decides the answer, so that one folder can serve many jobs.

    Kept shards are found by it, so it must never change. It hashes the job as a command line, with arrays as files.
    """
    left_out: Options = {"strategy": None, "exact": None, "threads": None, "memory": None}
    request = problem._request(question, board, options | left_out)
    found, files = [question, *map(word, request.named)], dict(request.files)

    def filed(grid: Any, label: str) -> Any:
        if not isinstance(grid, np.ndarray):
            return grid
        rows, is_map = grid.tolist(), label == "(map)"
        # A map's text has one digit for each pin, so a map with larger ones is written out as a list.
        files[label] = str(rows) if is_map and grid.max() > 9 else grid_text(rows, is_map=is_map)
        return label

    if request.shape is not None:
        found.append(word(filed(request.shape, "(map)"), "x"))
    for keyword, value in request.options:
        text = word((value[0], filed(value[1], f"(data {value[0]})")) if keyword == "data" else value)
        found.append(f"{'-' if keyword == 'k' else '--'}{keyword.replace('_', '-')}={text}")
    rule = problem._source[0] if isinstance(problem._source, tuple) else problem._name
    if problem._kind == "masks":
        rule = problem._engine.identity()
    # The order of --by is that of the answer's keys. The sort is stable, and keeps it.
    found.sort(key=lambda each: "--by" if each.startswith("--by=") else each)
    return hashlib.sha256(json.dumps([problem._kind, rule, found, files], sort_keys=True).encode()).hexdigest()[:16]


def _keep(path: Path, text: str) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            with open(Path(folder, "shard"), "w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            os.replace(file.name, path)
    except OSError as error:
        raise Error(f"cannot keep the shard {path}: {error}. Those before it are kept") from error


def _sharded(
    question: str,
    client: Client,
    problem: Problem,
    board: Grid,
    parts: int | None,
    folder: str | os.PathLike[str] | None,
    options: Options,
) -> Any:
    # The board's files are read here, since the workers may not have them.
    board, options = with_board_options(board, options)
    workers, stem = Workers(client, options), f"shard-{_digest(problem, question, board, options)}"
    if folder is not None:
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise BadInput(f"cannot keep shards in {folder}: {error}. Give a folder that can be written to") from error
        # A restarted run goes on with the split that it began, whatever the cluster is now.
        splits = (re.fullmatch(rf"{stem}-\d+-of-(\d+)\.json", name) for name in sorted(os.listdir(folder)))
        parts = next((int(split[1]) for split in splits if split), None) if parts is None else parts
    parts = workers.slots if parts is None else natural(parts, "parts")
    if parts == 0:
        raise BadInput("`parts` is 0: give 1 or more")

    paths = {part: Path(folder or "", f"{stem}-{part}-of-{parts}.json") for part in range(1, parts + 1)}
    shards: dict[int, Path | str] = {part: path for part, path in paths.items() if folder is not None and path.exists()}
    for path in shards.values():
        _native.verify_shard(path)
    if missing := sorted(paths.keys() - shards.keys()):
        # Shards are residues, which take less memory than the whole count would.
        memory = _need(workers, problem, board, question, options | {"exact": "residues"})
        shard = partial(problem.shard, board, parts=parts, for_=question)
        with closing(workers.results({part: Task(partial(shard, part=part), memory) for part in missing})) as results:
            for part, text in results:
                shards[part] = text
                if folder is not None:
                    _keep(paths[part], text)
    merged = merge(shards.values())
    if not has_fraction(options.get("weight")) or options.get("mod") is not None:
        return merged
    if not isinstance(merged, Counts):
        return Fraction(merged)
    merged.update({grade: Fraction(total) for grade, total in merged.items()})
    return merged


def count(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    parts: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Any:
    """As `Problem.count`, in `parts` shards: by default one for each thread of the cluster.

    Finished shards are kept in `folder`, on the client's side, and a later call computes only those that are missing.
    `threads` and `memory` are for each task: by default 1, and twice the planner's estimate.
    A count with `mod` can be split only on a torus. Elsewhere it is one task, and nothing is kept. So is one with
    a decimal weight.
    """
    board, options = with_board_options(board, options)
    workers = Workers(client, options)
    is_exact_count = options.get("mod") is None and not options.get("weight")
    if is_exact_count or workers.estimates({0: partial(_can_shard, problem, board)})[0]:
        return _sharded("count", client, problem, board, parts, folder, options)
    logging.getLogger("rowsweep").warning(
        "a single residue or a decimal cannot be split into shards: it runs as one task"
    )
    memory = _need(workers, problem, board, "count", options)
    residues: dict[int, int] = dict(workers.results({0: Task(partial(problem.count, board), memory)}))
    return residues[0]


def table(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    n: range | None = None,
    parts: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Any:
    """As `Problem.table`, in shards as for `count`, or with `n` in tasks as for `sequence`."""
    if n is None:
        return _sharded("table", client, problem, board, parts, folder, options)
    if parts is not None or folder is not None:
        raise BadInput("`parts` and `folder` are for the shards of one table: drop them, or drop `n`")
    return _complete(*terms("table", client, problem, board, shape(n, None), options))


def sequence(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    n: range | None = None,
    antidiagonals: SupportsIndex | None = None,
    **options: Unpack[Options],
) -> Counts:
    """As `Problem.sequence`, with a task for each sweep. A refusal has the finished terms as its `partial`."""
    found, refusal = terms("sequence", client, problem, board, shape(n, antidiagonals), options)
    counts = Counts(found)
    if n is None or n.start >= 0:
        heights = [(term, log_of_size(count), count < 0) for term, count in counts.items()]
        counts._picture = _native.draw_sequence(heights, problem._title)
    return _complete(counts, refusal)


def max(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    n: range | None = None,
    antidiagonals: SupportsIndex | None = None,
    **options: Unpack[Options],
) -> dict[int, Optimum | None]:
    """As `Problem.max` for a range or an array, in tasks as for `sequence`."""
    return _complete(*terms("max", client, problem, board, shape(n, antidiagonals), options))


def min(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    n: range | None = None,
    antidiagonals: SupportsIndex | None = None,
    **options: Unpack[Options],
) -> dict[int, Optimum | None]:
    """As `Problem.min` for a range or an array, in tasks as for `sequence`."""
    return _complete(*terms("min", client, problem, board, shape(n, antidiagonals), options))


def _complete(found: _Terms, refusal: TooLarge | None) -> _Terms:
    if refusal is not None:
        refusal.partial = found
        raise refusal
    return found
