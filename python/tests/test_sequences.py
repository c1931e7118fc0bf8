"""Sequences in the shapes of the OEIS, and polynomials. The terms are those of the entries named."""

import pickle
from fractions import Fraction

import pytest

from rowsweep import BadInput, Optimum, Problem, TooLarge, bfile

KNIGHTS = Problem("knights")


def test_polynomials_in_n_stand_for_sides_grades_and_parameters():
    a018807 = {1: 4, 2: 79, 3: 3600}
    assert Problem("kings").sequence("2Nx2N", k="N^2", n=range(1, 4)) == a018807
    assert Problem("kings").sequence(("2N", "N+N"), k={"pieces": "N*N"}, n=range(1, 4)) == a018807
    assert Problem("hamiltonian-cycles").sequence("NxN", n=range(2, 8, 2)) == {2: 1, 4: 6, 6: 1072}
    assert Problem("moore-nim", piles=4, stones="2N").sequence(n=range(3)) == {0: 1, 1: 6, 2: 7}
    a089934 = Problem("hard-squares").sequence("MxN", antidiagonals=3)
    assert list(a089934.items()) == list(enumerate([2, 3, 3, 5, 7, 5], 1))
    for shape in ({}, {"n": range(3), "antidiagonals": 3}, {"n": range(3, 0, -1)}):
        with pytest.raises(BadInput, match="range"):
            KNIGHTS.sequence("NxN", **shape)


def test_triangles_and_optima(caplog):
    a244081 = KNIGHTS.table("NxN", n=range(3))
    assert a244081 == {0: {0: 1}, 1: {0: 1, 1: 1}, 2: KNIGHTS.table((2, 2))} and a244081[2].grades == ("pieces",)
    assert bfile(a244081) == "0 1\n1 1\n2 1\n3 1\n4 4\n5 6\n6 4\n7 1\n"
    fewest = Problem("dominoes").min("1xN", n=range(1, 3))
    assert fewest == {1: None, 2: Optimum(1, 1)} and bfile(fewest) == "2 1\n"
    assert bfile(Problem("kings").max("MxN", antidiagonals=3)) == "1 1\n2 1\n3 1\n4 2\n5 1\n6 2\n"
    assert bfile({1: Fraction(-1, 2), 2: 10**5000}).startswith("1 -1/2\n2 1000") and "term 2 has" in caplog.text
    assert bfile({5: {2: 7, 0: 1}, 6: {}, 7: {1: 3}}) == "5 1\n6 0\n7 7\n8 0\n9 3\n"
    for row, error in [({(0, 1): 1}, BadInput), ({-1: 1}, BadInput), ({10**12: 1}, TooLarge)]:
        with pytest.raises(error, match="a row of a b-file"):
            bfile({1: row})
    with pytest.raises(TooLarge) as refusal:
        KNIGHTS.max("NxN", n=range(1, 60), memory="1M", strategy="cells")
    assert refusal.value.partial[3] == Optimum(5, 2)


def test_a_polynomial_can_be_evaluated():
    a172135 = KNIGHTS.formula("NxN", k=4)
    assert (a172135.holds_from, a172135(n=6), a172135.monomials[0, 8]) == (6, 26133, Fraction(1, 24))
    assert a172135.sympy().subs("n", 7) == 111066 and pickle.loads(pickle.dumps(a172135)) == a172135
    three = KNIGHTS.formula("MxN", k=3)
    assert three(m=7, n=30) == KNIGHTS.count((7, 30), k=3, strategy="cells")
    with pytest.raises(BadInput, match="m="):
        three(n=30)
    with pytest.raises(BadInput, match="only from 6"):
        a172135(5)
