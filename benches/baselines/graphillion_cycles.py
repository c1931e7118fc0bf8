"""Counts the cycles of an edge list with Graphillion. Usage: graphillion_cycles.py FILE TRAVERSAL [hamiltonian]"""

import sys
from collections import Counter
from pathlib import Path

from graphillion import GraphSet  # type: ignore[import-not-found, import-untyped, unused-ignore]

edges = [tuple(map(int, line.split())) for line in Path(sys.argv[1]).read_text().splitlines()]
# A traversal does best from a corner, which is a vertex of least degree.
degrees = Counter(end for edge in edges for end in edge)
GraphSet.set_universe(edges, traversal=sys.argv[2], source=min(degrees, key=degrees.__getitem__))
print(GraphSet.cycles(is_hamilton="hamiltonian" in sys.argv[3:]).len())
