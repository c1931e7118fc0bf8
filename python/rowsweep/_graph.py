"""A graph goes to the engine as the text of an edge list, and its vertices come back as the objects that were given."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ._errors import BadInput

Vertices = Sequence[Hashable] | None
"""The vertices in reading order, or None if the board is no graph."""


def is_networkx(value: object) -> bool:
    return all(hasattr(value, name) for name in ("nodes", "edges", "is_directed"))


def _quoted(vertex: Hashable) -> str:
    return '"' + " ".join(str(vertex).splitlines()).replace('"', '""') + '"'


def _pairs(graph: Any) -> list[tuple[Hashable, Hashable]]:
    if is_networkx(graph):
        if graph.is_directed():
            raise BadInput("the graph is directed, and its directions would be lost: give `graph.to_undirected()`")
        if graph.is_multigraph() and any(graph.number_of_edges(*key[:2]) > 1 for key in graph.edges):
            raise BadInput("the graph has parallel edges, which would count once: give `networkx.Graph(graph)`")
        return list(graph.edges())
    edges = graph.tolist() if hasattr(graph, "tolist") else graph
    if isinstance(edges, dict) or not isinstance(edges, Iterable):
        raise BadInput(f"the graph is {graph!r:.60}: give a networkx graph, a list of pairs, or a path")
    pairs = []
    for edge in edges:
        ends = tuple(edge) if isinstance(edge, Iterable) else ()
        if len(ends) != 2 or not all(isinstance(end, Hashable) for end in ends):
            raise BadInput(f"an edge of the graph is {edge!r:.60}: give two hashable vertices, with no weight")
        pairs.append((ends[0], ends[1]))
    return pairs


def edge_list(graph: Any) -> tuple[str, list[Hashable]]:
    """Returns the text for a networkx graph or for some pairs, and the vertices in reading order."""
    pairs = _pairs(graph)
    vertices = graph.nodes if is_networkx(graph) else (end for pair in pairs for end in pair)
    names = {vertex: _quoted(vertex) for vertex in vertices}
    if len(set(names.values())) < len(names):
        raise BadInput(
            "two vertices print alike, as 1 and '1' do, so their names would not tell them apart: rename one"
        )
    lines = [*names.values(), *(f"{names[first]} {names[second]}" for first, second in pairs)]
    # Only DIMACS can state a graph with no vertices.
    return "\n".join(lines or ["p edge 0 0"]) + "\n", list(names)


def vertex_values(values: Iterable[tuple[Hashable, str]]) -> str:
    """Returns the text of a file with these values of some vertices."""
    return "".join(f"{_quoted(vertex)} {value}\n" for vertex, value in values) or "\n"


def cell(coordinates: Sequence[int], vertices: Vertices) -> Any:
    """Returns a cell that the engine has given: its vertex, or else the tuple of its coordinates."""
    return tuple(coordinates) if vertices is None else vertices[coordinates[0]]
