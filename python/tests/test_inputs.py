"""Maps and grids as Python and NumPy give them, and the questions that a setter asks."""

import csv
import math
import pickle

import numpy as np
import pytest

from rowsweep import FREE, BadInput, Board, Problem

APART = Problem("hard-squares")
HEAVIEST = Problem(forbid="11", orient="all", grades={"weight": "v * w"}, blanks={"w": 7})
WEIGHTS = np.array([[1, 2, 3], [4, 5, 100000]])


def test_a_map_may_be_triple_quoted_and_have_a_legend():
    drawn = """
        ...
        #.#
    """
    assert APART.count(drawn) == APART.count(["PPP", "HPH"], legend={"P": "free", "H": "hole"}) == 9
    assert APART.count(drawn.lstrip()) == 9
    assert APART.count(np.ones((1, 2), bool), legend={"P": FREE}) == 3
    fertile = np.array([[1.0, 1, 1], [0, 1, 0]])
    assert APART.count(Board(fertile, legend={1: "free", 0: "hole"})) == 9
    assert Problem(forbid="11", orient="all", legend={"x": "hole"}).count("2 3\n...\nx.x\n") == 9


def test_numpy_and_csv_files_are_read_as_they_are_saved(tmp_path):
    np.savetxt(tmp_path / "default", WEIGHTS)
    np.savetxt(tmp_path / "short", WEIGHTS, fmt="%g", delimiter=",")
    with open(tmp_path / "quoted", "w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(WEIGHTS.astype(float))
    grids = [*tmp_path.iterdir(), np.loadtxt(tmp_path / "default"), WEIGHTS.astype(np.float32), WEIGHTS.tolist()]
    assert {HEAVIEST.max(data={"w": grid}) for grid in grids} == {(100006, 1)}
    with pytest.raises(BadInput, match="rounded"):
        HEAVIEST.max(data={"w": [[2.0**60]]})


def test_missing_values_are_blanks():
    grids = [[1, None, 3], ["", 5, math.nan]], ["1.3", "?5-"], np.ma.masked_equal([[1, 0, 3], [0, 5, 0]], 0)
    assert {HEAVIEST.max(data={"w": grid}) for grid in grids} == {(21, 1)}
    assert HEAVIEST.max(data={"w": [[12], [None]]}) == (12, 1)
    with pytest.raises(BadInput, match=r"\[blanks\]"):
        Problem(grades={"g": "v * w"}).count(data={"w": [[1, None]]})


def test_k_may_be_a_range():
    knights = Problem("knights")
    # OEIS A244081.
    assert knights.count((6, 6), k=range(1, 4)) == knights.count((6, 6), k={"pieces": range(1, 4)}) == 5338
    with pytest.raises(BadInput, match="step of 1"):
        knights.count((6, 6), k=range(1, 9, 2))


def test_rank_is_the_inverse_of_enumerate():
    for problem in (APART, Problem("dominoes"), Problem("cycles")):
        listed = list(problem.enumerate((4, 3), wrap="x"))[:40]
        assert [problem.rank((4, 3), of=one, wrap="x") for one in listed] == list(range(len(listed)))
    assert APART.rank((3, 1), of=[[1, 0, 1]]) == APART.rank((3, 1), of=["101"]) == 4
    with pytest.raises(BadInput, match="none of the configurations"):
        APART.rank((3, 1), of=[[1, 1, 0]])


def test_marginals_have_conditions_and_shares():
    assert Problem("colourings").marginals(["0.."], of="v == 2").shares.tolist() == [[0, 0.5, 0.25]]
    assert pickle.loads(pickle.dumps(Problem(values=10).marginals((1, 400)))).shares[7, 0] == 0.9
    assert Problem("cycles").marginals((2, 2)).shares.tolist() == [[[1, 0], [1, 0]], [[1, 1], [0, 0]]]
    assert list(Problem("dominoes").marginals((2, 2)).shares.values()) == [0.5] * 4
    with pytest.raises(BadInput, match="residues"):
        _ = APART.marginals((2, 2), mod=5).shares


def test_pictures_show_data():
    samples = HEAVIEST.sample(data={"w": WEIGHTS}, n=3, plot_data="w", plot_regions="w")
    assert [str(drawn.plot()).count("100000") for drawn in (samples, samples[1:], samples[0])] == [3, 2, 1]
    assert "100000" in str(HEAVIEST.marginals(data={"w": WEIGHTS}, plot_data="w").plot())


def test_a_known_answer_may_be_long():
    assert Problem(values=10, check=[{"run": "count 1x5000", "answer": 10**5000}]).check((1, 1))["passed"]
