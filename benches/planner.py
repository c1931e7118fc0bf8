"""Compares the planner's choice, planning included, with the best strategy, over a spread of jobs.

Usage: python3 benches/planner.py [PROGRAM]    (target/release/rowsweep unless given)
"""

import json
import subprocess
import sys
import time

MOD = "--mod 1e9+7"

JOBS = [
    *(f"knights {width}x100 -k {k} {MOD}" for width in (8, 10, 12) for k in (5, 20, 200)),
    *(f"knights {board} {MOD}" for board in ("10x10", "14x14", "12x1000", "6x10^5", "8x10^4", "5x10^18", "9x10^18")),
    *(f"knights {board}" for board in ("12x12", "4x10^4", "6x2000", "8x500", "8x10^18 -k 6", "20x20 -k 3")),
    *(f"knights {board} --mod 10^8" for board in ("6x10^18", "7x10^18", "7x10^5")),
    *(f"hard-squares {board} {MOD}" for board in ("14x10^18", "18x1000", "22x22", "16x200 -k 10", "10x40 --wrap xy")),
    *(f"kings {board} {MOD}" for board in ("12x10^100", "20x20 -k 50", "6x10^9 -k 100")),
    *(f"dominoes {board}" for board in ("16x16", "8x10^4", f"12x10^18 {MOD}", f"14x100 -k 700 {MOD}")),
    *(f"colourings {board} {MOD}" for board in ("12x50", "8x10^12", "7x30 colours=4")),
    *(f"dominating-sets {board} {MOD}" for board in ("10x10", "8x40 -k 100", "5x10^18")),
    *(f"trominoes {board} {MOD}" for board in ("9x12", "6x10^6")),
    *(f"ising {board} {MOD}" for board in ("12x12 -k 100", "8x500 -k 10", "14x1000")),
    f"monomer-dimer 12x100 -k 10 {MOD}",
]


def timed(*commands: list[str]) -> list[tuple[float, str]]:
    """For each command the best of five in seconds, and the strategy. They take turns, so noise hits all alike."""
    runs: list[list[tuple[float, str]]] = [[] for _ in commands]
    for _ in range(5):
        for command, own in zip(commands, runs, strict=True):
            start = time.perf_counter()
            output = subprocess.run([*command, "--format", "json"], capture_output=True, check=True).stdout
            own.append((time.perf_counter() - start, str(json.loads(output)["strategy"])))
    return [min(own) for own in runs]


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/rowsweep"
    for job in JOBS:
        count = [program, "count", *job.split()]
        [(seconds, chosen)] = timed(count)
        bench = [program, "bench", *job.split(), "--budget", str(seconds + 0.02), "--format", "json"]
        runs = json.loads(subprocess.run(bench, capture_output=True, check=False).stdout or '{"runs": []}')["runs"]
        best = min(((run["seconds"], run["strategy"]) for run in runs), default=(0, chosen))[1]
        (seconds, chosen), (least, _) = timed(count, [*count, "--strategy", best])
        print(f"| {job} | {chosen} {seconds:.3f} s | {best} {least:.3f} s | {seconds / least:.2f} |", flush=True)


if __name__ == "__main__":
    main()
