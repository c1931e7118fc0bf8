"""Times the release build beside the hand-written programs in baselines/, as whole processes.

Usage: python3 benches/race.py [TEXT]    (only the jobs whose command contains TEXT; needs g++; some need graphillion or scipy)
"""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROWSWEEP = "target/release/rowsweep"
MOD = "--mod 1e9+7"
CRITICAL = 2**0.5 - 1

RACES = [
    (f"count knights 6x100 -k 20 {MOD}", "knights_rows 6 100 20"),
    (f"count knights 8x100 -k 20 {MOD} --strategy rows", "knights_rows 8 100 20"),
    (f"count knights 12x100 -k 20 {MOD}", "leapers_cells knights 12 100 20"),
    (f"count knights 12x100 -k 200 {MOD}", "leapers_cells knights 12 100 200"),
    (f"count docs/knights.toml 12x100 -k 200 {MOD}", "leapers_cells knights 12 100 200"),
    (f"count knights 18x18 {MOD}", "leapers_ranked knights 18 18"),
    (f"count docs/knights.toml 18x18 {MOD}", "leapers_ranked knights 18 18"),
    (f"count hard-squares 32x32 {MOD}", "leapers_ranked hard-squares 32 32"),
    ("count knights 18x18", "leapers_ranked knights 18 18"),
    ("count hard-squares 32x32", "leapers_ranked hard-squares 32 32"),
    (f"count knights 12x10^18 -k 20 {MOD}", "leapers_cells knights 12 100 20"),
    ("table knights 14x14", "leapers_cells knights 14 14 98"),
    ("count paths 13x13", "graphillion_paths.py 13"),
    (f"count dominoes 4x4x1000 {MOD}", f"rowsweep count benches/baselines/flat_tower.toml 16x1000 {MOD}"),
    ("count dominoes 100x4x4", "rowsweep count benches/baselines/flat_tower.toml 16x100"),
    (f"count hard-squares 18x18 --wrap torus {MOD}", "torus_orbits 18 18"),
    (f"count colourings 11x11 colours=20 {MOD}", "colour_partitions 11 11 20"),
    (f"count go 9x9 {MOD}", "go_borders 9 9"),
    (f"count clusters 12x12 -k clusters=1 {MOD}", "cluster_partitions 12 12 1"),
    (f"table clusters 11x11 --by clusters {MOD}", "cluster_partitions 11 11 121"),
    (f"growth ising 20xN --wrap x --weight broken={CRITICAL} --eigenvalues 2", f"ising_eigsh.py 20 {CRITICAL}"),
    # Graphillion is given the quickest of its traversals, or on the shuffled grid the one that needs least memory.
    ("count hamiltonian-cycles --graph GRAPHS/king", "graphillion_cycles.py GRAPHS/king as-is hamiltonian"),
    ("count knight-tours 6x6", "graphillion_cycles.py GRAPHS/knight greedy hamiltonian"),
    ("count cycles --graph GRAPHS/shuffled", "graphillion_cycles.py GRAPHS/shuffled bfs"),
]


def lattice(side: int, moves: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The edges of a square board whose cells are linked by these forward moves, in reading order."""
    steps = ((x, y, x + dx, y + dy) for y, x, (dx, dy) in itertools.product(range(side), range(side), moves))
    return [(y * side + x, to_y * side + to_x) for x, y, to_x, to_y in steps if 0 <= to_x < side and to_y < side]


def write_graphs(folder: str) -> None:
    chance = random.Random(1)
    names = chance.sample(range(144), 144)
    grid = [(names[first], names[second]) for first, second in lattice(12, [(1, 0), (0, 1)])]
    graphs = {
        "king": lattice(8, [(1, 0), (-1, 1), (0, 1), (1, 1)]),
        "knight": lattice(6, [(-2, 1), (2, 1), (-1, 2), (1, 2)]),
        "shuffled": chance.sample(grid, len(grid)),
    }
    for name, edges in graphs.items():
        Path(folder, name).write_text("".join(f"{first} {second}\n" for first, second in edges))


def timed(command: list[str]) -> tuple[float, float]:
    """Wall seconds and peak MiB."""
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=silence), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def race(ours: list[str], theirs: list[str]) -> str:
    pairs: list[tuple[tuple[float, float], tuple[float, float]]] = []
    while len(pairs) < 3 or (len(pairs) < 31 and sum(a[0] + b[0] for a, b in pairs) < 3):
        pairs.append((timed(ours), timed(theirs)))
    mine, other = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    return f"{other:.4f} s | {mine:.4f} s | {other / mine:.1f} | {max(a[1] for a, _ in pairs):.0f} MiB"


def main() -> None:
    os.chdir(ROOT)
    subprocess.run(["cargo", "build", "--release", "--quiet"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        write_graphs(folder)
        for job, rival in RACES:
            if all(text in job for text in sys.argv[1:]):
                name, *arguments = rival.replace("GRAPHS", folder).split()
                program = Path(folder, name)
                if name == "rowsweep":
                    program = Path(ROWSWEEP)
                elif name.endswith(".py"):
                    program, arguments = Path(sys.executable), [f"benches/baselines/{name}", *arguments]
                elif not program.exists():
                    source = f"benches/baselines/{name}.cpp"
                    subprocess.run(["g++", "-O3", "-march=native", "-o", program, source], check=True)
                figures = race([ROWSWEEP, *job.replace("GRAPHS", folder).split()], [str(program), *arguments])
                print(f"| {job} | {rival} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
