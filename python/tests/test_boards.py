"""Boards in space, twists, other links and graphs."""

import pickle

import networkx as nx
import numpy as np
import pytest

import rowsweep
from rowsweep import FREE, HOLE, BadInput, Board, Problem


def test_a_box_is_a_size_or_an_array_of_layers():
    dominoes = Problem("dominoes")
    assert dominoes.count((3, 3, 4)) == dominoes.count("3x4x3") == dominoes.count(np.ones((3, 4, 3), bool)) == 117805
    assert dominoes.sequence("2x2xN", n=range(1, 4)) == {1: 2, 2: 9, 3: 32}
    assert dominoes.count((2, 2, 2), wrap="torus") == 9 * 2**4
    assert Problem(grades={"weight": "v * w"}).max(data={"w": [[[12], [56]], [[34], [-11]]]}) == (102, 1)
    pinned = np.array([[[FREE, HOLE]], [[11, FREE]]])
    assert Problem(values=12).count(pinned) == Problem(values=12).count([[".#"], ["1."]]) == 144


def test_results_in_space_are_by_layer():
    weights = np.arange(12).reshape(2, 3, 2)
    heaviest = Problem(grades={"weight": "v * w"}, sum=[{"of": "v", "is": "s == 1"}])
    best = heaviest.sample(data={"w": weights}, at="max")[0]
    assert best.shape == (2, 3, 2) and best[1, 2, 1] == 1
    assert heaviest.rank(data={"w": weights}, of=np.array(best)) == 0
    assert Problem("hard-squares").marginals((2, 1, 3)).cells.shape == (3, 1, 2)
    assert Problem("dominoes").sample((1, 1, 2))[0].tiles[0].cells == ((0, 0, 0), (0, 0, 1))
    assert Problem("dominoes").sample((1, 1, 3)).shape == (0, 3, 1, 1)


def test_a_tour_lists_its_edges():
    tours = Problem("knight-tours")
    tour = tours.sample((5, 6), seed=1)[0]
    assert nx.is_isomorphic(nx.Graph(tour.edges), nx.cycle_graph(30)) and (tour == 2).all()
    assert list(tours.enumerate((5, 6)))[tours.rank((5, 6), of=tour)].edges == tour.edges
    assert pickle.loads(pickle.dumps(tour)).edges == tour.edges
    assert tours.marginals((5, 6)).shares[(0, 0), (2, 1)] == 1


def test_graphs_keep_their_own_vertices():
    graph = nx.grid_2d_graph(3, 4)
    graph.add_node('a "lone", vertex # {}')
    assert Problem("hard-squares").count(graph) == 2 * Problem("hard-squares").count((3, 4))
    cycle = Problem("cycles").sample(graph, at="max")[0]
    assert list(cycle.vertices) == list(graph) and all(graph.has_edge(*edge) for edge in cycle.edges)
    matching = Problem("monomer-dimer").sample(graph=graph.edges, at="max")[0]
    assert nx.is_perfect_matching(nx.grid_2d_graph(3, 4), {tile.cells for tile in matching.tiles})
    assert "lone" in str(Board(graph).plot())


def test_spanning_trees_are_as_kirchhoff_says():
    graph = nx.petersen_graph()
    marginals = Problem("spanning-trees").marginals(graph)
    assert marginals.total == 2000 and set(marginals.edges.values()) == {1200}
    shards = [Problem("spanning-trees").shard(graph, part=part, parts=2) for part in (1, 2)]
    assert rowsweep.merge(shards) == 2000


def test_data_of_a_graph_go_by_vertex():
    heaviest, path = Problem(forbid="11", orient="all", grades={"weight": "v * w"}), [("a", 1), (1, "c")]
    for weights in ({"c": 2, "a": 2, 1: 3}, [2, 3, 2], np.array([2.0, 3.0, 2.0])):
        assert heaviest.max(graph=path, data={"w": weights}) == (4, 1)
    assert heaviest.rank(graph=path, data={"w": [0, 0, 0]}, of={"a": 1, 1: 0, "c": 1}) == 4
    assert Problem("hard-squares").marginals(graph="a b\nb c\n").vertices == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.DiGraph([(1, 2)]), "directed"),
        (nx.MultiGraph([(1, 2), (2, 1)]), "parallel"),
        ([(1, 2, 0.5)], "no weight"),
        ([(1, "1")], "print alike"),
        ([(1, 1)], "loop"),
    ],
)
def test_a_graph_that_would_be_misread_is_refused(graph, cause):
    with pytest.raises(BadInput, match=cause):
        Problem("hard-squares").count(graph=graph)
