"""This module runs tasks on the workers of a Dask cluster, which may come and go meanwhile."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from distributed import Client, Future, get_worker

from ._errors import BadInput, TooLarge
from ._request import Options

_RESOURCE = "MEMORY"

_WORKERS_ASKED_SECONDS = 1.0

# A task waits this long for a large worker to come back, while only smaller ones are left.
_RESTART_SECONDS = 300.0

# Beside twice the planner's estimate, for what it leaves out.
_MARGIN = 64 << 20

_Key = TypeVar("_Key")


def need(report: Mapping[str, Any], is_given: bool) -> int:
    """Returns the bytes that a task should take, by what `explain` said on a worker: the limit if the user gave one."""
    keys = ("strategy", "turned", "axis", "as_graph", "sums_as_grades")
    chosen = [route["estimate"] for route in report["routes"] if all(route[key] == report[key] for key in keys)]
    limit: int = report["memory"]
    # With no route open the run says why, with the right exception. A size that is not known may be any.
    if is_given or not chosen or not chosen[0]["known"]:
        return limit
    return min(2 * int(chosen[0]["bytes"]) + _MARGIN, limit)


@dataclass(frozen=True)
class Task:
    """A call that takes the options of a question, and the bytes that it may use."""

    call: Callable[..., Any]
    memory: int
    is_estimate: bool = False
    """An estimate only asks about so much memory, so it takes none of a worker's resource."""


def _run(call: Callable[..., Any], options: Options) -> Any:
    """Runs on a worker. Dask cannot stop a thread, so the task stops itself once it is cancelled."""
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled(*_: object) -> None:
        if state.state == "cancelled":
            raise CancelledError

    return call(**{**options, "progress": stop_if_cancelled})


def _workers(dask_scheduler: Any) -> list[tuple[str, float | None, int, int]]:
    """Runs on the scheduler. Returns the address, the declared memory, the memory limit and the threads of each worker."""
    workers = dask_scheduler.workers.items()
    return [(address, each.resources.get(_RESOURCE), each.memory_limit, each.nthreads) for address, each in workers]


class Workers:
    """The workers of a client, and the memory that each may give to tasks."""

    def __init__(self, client: Client, options: Options) -> None:
        if options.get("checkpoint") is not None:
            raise BadInput("tasks cannot share a checkpoint: keep finished shards with `folder`")
        self._client = client
        while not (workers := client.run_on_scheduler(_workers)):
            # An adaptive cluster starts a worker only when a task waits for one.
            client.submit(int, pure=False).result()
        self.slots: int = sum(threads for *_, threads in workers)
        self._has_resource = any(declared for _, declared, _, _ in workers)
        self._rooms = self._rooms_of(workers)
        self.most_memory = max(self._rooms.values())
        self._suited_at = time.monotonic()
        self._progress = options.get("progress")
        given: Any = {name: value for name, value in options.items() if value is not None}
        self._options: Options = {"threads": 1, "memory": self.most_memory} | given | {"progress": None}

    def _rooms_of(self, workers: list[tuple[str, float | None, int, int]]) -> dict[str, int]:
        # Dask pauses a worker at four fifths of its limit, and reads a limit of 0 as none.
        return {
            address: int(declared or 0 if self._has_resource else (limit or 2**62) * 3 // 4)
            for address, declared, limit, _ in workers
        }

    def _able(self, task: Task) -> list[str]:
        return [address for address, room in self._rooms.items() if room >= task.memory]

    def _submit(self, task: Task) -> tuple[Future[Any], list[str]]:
        """Returns the future, and the workers that it is tied to. It is tied only if some others lack the room."""
        options: Options = self._options if task.is_estimate else self._options | {"memory": task.memory}
        place: dict[str, Any] = {}
        if self._has_resource and not task.is_estimate:
            place = {"resources": {_RESOURCE: task.memory}}
        elif 0 < len(able := self._able(task)) < len(self._rooms):
            place = {"workers": able, "allow_other_workers": True}
        return self._client.submit(_run, task.call, options, pure=False, **place), place.get("workers", [])

    def estimates(self, calls: Mapping[_Key, Callable[..., Any]]) -> dict[_Key, Any]:
        """Returns the result of each call, made on the roomiest workers."""
        return dict(
            self._finished({key: Task(call, self.most_memory, is_estimate=True) for key, call in calls.items()})
        )

    def results(self, tasks: Mapping[_Key, Task]) -> Generator[tuple[_Key, Any], None, None]:
        """Yields the key and the result of each task as it finishes. Closing the iterator stops the others."""
        if (most := max(task.memory for task in tasks.values())) > self.most_memory:
            raise TooLarge(f"a task may take {most} bytes, and no worker has so many: give less `memory`")
        with closing(self._finished(tasks)) as finished:
            for done, result in enumerate(finished, 1):
                yield result
                if callable(self._progress):
                    self._progress("tasks", done / len(tasks))
                elif self._progress:
                    print(f"{done} of {len(tasks)} tasks are done", file=sys.stderr)

    def _finished(self, tasks: Mapping[_Key, Task]) -> Generator[tuple[_Key, Any], None, None]:
        pending: dict[Future[Any], tuple[_Key, list[str]]] = {}
        ended: SimpleQueue[Future[Any]] = SimpleQueue()

        def start(key: _Key) -> None:
            future, named = self._submit(tasks[key])
            pending[future] = key, named
            future.add_done_callback(ended.put)

        try:
            for key in tasks:
                start(key)
            while pending:
                try:
                    future = ended.get(timeout=_WORKERS_ASKED_SECONDS)
                except Empty:
                    for future in self._stranded(pending, tasks):
                        future.cancel()
                        start(pending.pop(future)[0])
                    continue
                if future in pending:
                    yield pending[future][0], future.result()
                    del pending[future]
        finally:
            self._client.cancel(list(pending))

    def _stranded(
        self, pending: Mapping[Future[Any], tuple[_Key, list[str]]], tasks: Mapping[_Key, Task]
    ) -> list[Future[Any]]:
        """Returns the tasks whose named workers have all gone, and that another could take.

        A worker that restarts has a new address, and Dask would wait for the old one for good.
        """
        tied = {future: (tasks[key], named) for future, (key, named) in pending.items() if named}
        if tied:
            self._rooms = self._rooms_of(self._client.run_on_scheduler(_workers))
        lost = {future: task for future, (task, named) in tied.items() if self._rooms.keys().isdisjoint(named)}
        if not self._rooms or all(self._able(task) for task in lost.values()):
            self._suited_at = time.monotonic()
        elif time.monotonic() > self._suited_at + _RESTART_SECONDS:
            raise TooLarge("the workers with enough memory for a task have gone: add one, or give less `memory`")
        return [future for future, task in lost.items() if self._able(task)]
