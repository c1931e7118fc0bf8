"""Times whole processes."""

import subprocess
import threading
import time
from dataclasses import dataclass


@dataclass
class Run:
    """`status` is None if the process passed its time limit."""

    seconds: float
    status: int | None
    output: str
    errors: str


def timed(command: list[str], limit: float = 3600) -> Run:
    # A timer does the stopping, because a wait with a timeout polls, which would blur short times.
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        timer = threading.Timer(limit, process.kill)
        timer.daemon = True
        timer.start()
        output, errors = process.communicate()
        seconds = time.perf_counter() - start
        timer.cancel()
    return Run(seconds, process.returncode if seconds < limit else None, output, errors)
