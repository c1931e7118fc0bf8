"""Times the Python package beside the command, on one job. Install the package and build the command first.

Usage: python3 benches/package.py
"""

import statistics
import subprocess
import time

import rowsweep


def main() -> None:
    pairs = []
    for _ in range(15):
        start = time.perf_counter()
        printed = subprocess.check_output(["target/release/rowsweep", "count", "knights", "16x16"])
        middle = time.perf_counter()
        if rowsweep.Problem("knights").count((16, 16)) != int(printed):
            raise SystemExit("the answers differ")
        pairs.append((middle - start, time.perf_counter() - middle))
    command, package = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"knights 16x16: the command {command:.3f} s, Python {package:.3f} s, ratio {package / command:.2f}")


if __name__ == "__main__":
    main()
