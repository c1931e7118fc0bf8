"""Counts the paths between opposite corners of a square board with Graphillion. Usage: graphillion_paths.py SIDE"""

import sys

from graphillion import GraphSet  # type: ignore[import-not-found, import-untyped, unused-ignore]

side = int(sys.argv[1])
pairs = ((x, y, dx, dy) for y in range(side) for x in range(side) for dx, dy in ((1, 0), (0, 1)))
edges = [(y * side + x + 1, (y + dy) * side + x + dx + 1) for x, y, dx, dy in pairs if max(x + dx, y + dy) < side]
GraphSet.set_universe(edges, traversal="as-is")
print(GraphSet.paths(1, side * side).len())
