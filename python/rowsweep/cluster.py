"""This module counts on a Dask cluster. It needs the extra `cluster`.

Each task is one of the engine's shards, or one term of a sequence, and its state vector must fit on one worker.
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
from typing import Any

import numpy as np
from distributed import Client
from typing_extensions import Unpack

from . import _native
from ._board import Board, Grid, grid_text, with_board_options
from ._errors import BadInput, Error, TooLarge
from ._floats import log_of_size
from ._integers import natural, span, word
from ._problem import Problem
from ._request import Options
from ._results import Counts, merge
from ._tasks import Task, Workers
from ._weights import has_fraction

__all__ = ["count", "sequence", "table"]

# Beside twice the planner's estimate, for what it leaves out.
_MARGIN = 64 << 20


def _need(problem: Problem, board: Board, question: str, is_given: bool, **options: Unpack[Options]) -> int:
    """Returns the bytes that a task should take: the limit if the user gave one. It runs on a worker, whose memory counts."""
    # The plain count is the largest of those that a count up to symmetry takes.
    options["up_to_symmetry"] = None
    report = problem.explain(board, for_=question, **options)
    keys = ("strategy", "turned", "axis", "as_graph", "sums_as_grades")
    chosen = [route["estimate"] for route in report["routes"] if all(route[key] == report[key] for key in keys)]
    limit: int = report["memory"]
    # With no route open the run says why, with the right exception. A size that is not known may be any.
    if is_given or not chosen or not chosen[0]["known"]:
        return limit
    return min(2 * int(chosen[0]["bytes"]) + _MARGIN, limit)


def _needs(workers: Workers, jobs: dict[int, tuple[Problem, Board]], question: str, options: Options) -> dict[int, int]:
    is_given = options.get("memory") is not None
    return workers.estimates({key: partial(_need, *job, question, is_given) for key, job in jobs.items()})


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
        need = _needs(workers, {0: (problem, board)}, question, options | {"exact": "residues"})[0]
        shard = partial(problem.shard, board, parts=parts, for_=question)
        with closing(workers.results({part: Task(partial(shard, part=part), need) for part in missing})) as results:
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
    need = _needs(workers, {0: (problem, board)}, "count", options)[0]
    residues: dict[int, int] = dict(workers.results({0: Task(partial(problem.count, board), need)}))
    return residues[0]


def table(
    client: Client,
    problem: Problem,
    board: Grid = None,
    *,
    parts: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Counts:
    """As `Problem.table`, in shards as for `count`."""
    counts: Counts = _sharded("table", client, problem, board, parts, folder, options)
    return counts


def sequence(client: Client, problem: Problem, board: Grid = None, *, n: range, **options: Unpack[Options]) -> Counts:
    """As `Problem.sequence`, with a task for each term. A refusal has the finished terms as its `partial`."""
    span(n, "n")
    board, options = with_board_options(board, options)
    workers = Workers(client, options)

    def instance(term: int) -> tuple[Problem, Board]:
        varied = {name: term for name, value in problem._parameters.items() if value == "N"}
        return problem.with_parameters(**varied), board._at(term)

    needs = _needs(workers, {term: instance(term) for term in n}, "count", options)
    found = dict(workers.results({term: Task(partial(_term, problem, board, term), needs[term]) for term in n}))
    terms = Counts((term, found[term]) for term in n if not isinstance(found[term], TooLarge))
    if n.start >= 0:
        heights = [(term, log_of_size(count), count < 0) for term, count in terms.items()]
        terms._picture = _native.draw_sequence(heights, problem._title)
    for refusal in (found[term] for term in n if term not in terms):
        refusal.partial = terms
        raise refusal
    return terms


def _term(problem: Problem, board: Board, term: int, **options: Unpack[Options]) -> Any:
    try:
        return problem.sequence(board, n=range(term, term + 1), **options)[term]
    except TooLarge as refusal:
        return refusal
