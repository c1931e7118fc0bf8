"""Weights of each kind, floats of any size, and curves."""

import doctest
import math
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import rowsweep
from rowsweep import BadInput, Curve, Float, Problem, WideFloat

KINGS = Problem("kings")


def value(table, weight):
    return sum(count * weight**grade for grade, count in table.items())


@pytest.mark.parametrize(
    ("weight", "kind"),
    [(-2, int), (np.int64(3), int), (Fraction(-2, 3), Fraction), (Fraction(2), Fraction), (0.25, Float), (2.0, Float)],
)
def test_results_are_of_the_weights_kind(weight, kind):
    options, exact = {"weight": {"pieces": weight}}, value(KINGS.table((4, 3)), Fraction(weight))
    for total in (
        KINGS.count((4, 3), **options),
        KINGS.sequence("4xN", n=range(3, 4), **options)[3],
        sum(KINGS.table((4, 3), **options).values()),
    ):
        assert total == (pytest.approx(float(exact), rel=1e-13) if kind is Float else exact)
    assert type(KINGS.count((4, 3), **options)) is kind


def test_other_ways_to_write_a_weight():
    for weight in ("1/4", "0.25", Decimal("0.25"), np.float32(0.25), np.array(0.25)):
        assert KINGS.count((2, 2), weight={"pieces": weight}) == 2
    assert KINGS.count((2, 2), weight={"pieces": Fraction(1, 8)}, mod=7) == 5
    for weight in (0.5, {"pieces": None}, {"pieces": -0.5}, {"pieces": math.nan}, {"pieces": 1j}, {"kings": 2}):
        with pytest.raises(BadInput):
            KINGS.count((2, 2), weight=weight)
    with pytest.raises(BadInput, match="count"):
        KINGS.table((2, 2), weight={"pieces": [1, 2]})


def test_a_float_past_the_range_of_doubles_is_usable():
    wide, exact = (KINGS.count((4, 2000), weight={"pieces": weight}) for weight in (3.0, 3))
    assert isinstance(wide, WideFloat) and abs(wide - exact) <= wide.error + exact // 10**15
    assert wide.log() == np.log(wide) == pytest.approx(math.log(exact), rel=1e-14)
    assert wide / exact == pytest.approx(1) and (wide * wide) ** 0.5 / wide == pytest.approx(1)
    assert 0 < 1 / wide < 1e-300 and 1e300 < wide < 2 * wide and -wide < 0 and wide - wide == 0
    assert f"{wide:.5e}" == f"{Decimal(exact):.5e}" and pickle.loads(pickle.dumps(wide)) == wide
    with pytest.raises(OverflowError, match="log"):
        float(wide)
    small = pickle.loads(pickle.dumps(KINGS.count((2, 2), weight={"pieces": 0.5})))
    assert small.log() == math.log(3) and 0 < small.error < 1e-13


def test_a_list_of_weights_shares_a_graph_and_is_drawn():
    kings, weights = Problem("kings"), np.linspace(0.1, 2, 9)
    kings.count((6, 30), weight={"pieces": 0.7})
    built = kings._engine.graphs_built()
    curve = kings.count((6, 30), weight={"pieces": weights})
    assert kings._engine.graphs_built() == built and list(curve) == list(weights)
    assert curve[weights[3]] == kings.count((6, 30), weight={"pieces": weights[3]})
    assert "weight of pieces" in "".join(ElementTree.fromstring(curve._repr_svg_()).itertext())
    assert pickle.loads(pickle.dumps(curve))._repr_svg_() == curve._repr_svg_()
    assert "&lt;y" in str(Curve({Fraction(1, 2): -3, 2: 10**400}, "x", "<y").plot())
    grid = Problem("ising").count((2, 1), weight={"broken": [1, 2], "up": range(2)})
    assert grid == {(1, 0): 1, (1, 1): 4, (2, 0): 1, (2, 1): 6}


def test_the_manual_shows_the_picture_that_its_example_draws():
    docs, names = Path(__file__).parents[2] / "docs", {}
    for example in doctest.DocTestParser().get_examples((docs / "weights.md").read_text(encoding="utf-8")):
        if "picture" not in names:
            exec(example.source, names)  # noqa: S102
    assert str(names["picture"]) == (docs / "gap.svg").read_text(encoding="utf-8")


def test_growth_has_densities_and_eigenvalues():
    squares = Problem("hard-squares")
    growth = squares.growth("1xN", weight={"pieces": 2}, eigenvalues=2)
    assert growth.eigenvalues == pytest.approx((2, 1)) and growth.densities == {"pieces": pytest.approx(1 / 3)}
    assert squares.growth("1xN").densities["pieces"] == pytest.approx((5 - 5**0.5) / 10)
    assert squares.growth("8xN", weight={"pieces": 1e200}).per_row.log() == pytest.approx(800 * math.log(10))
    assert "density of pieces" in str(squares.growth("4xN", weight={"pieces": [0.5, 1, 2]}).plot("pieces"))


def test_samples_marginals_formulas_and_shards():
    options = {"weight": {"pieces": Fraction(1, 2)}}
    assert KINGS.sample((2, 2), n=3000, seed=1, **options).mean() == pytest.approx(1 / 6, abs=0.01)
    marginals = KINGS.marginals((2, 2), **options)
    assert (marginals.total, marginals.cells[0, 0], marginals.shares[1, 1]) == (3, Fraction(1, 2), 1 / 6)
    assert KINGS.marginals((2, 3000), weight={"pieces": 6.0}).shares[1500, 0] == pytest.approx(3 / 14)
    assert KINGS.formula("1xN", **options).recurrence == [1, Fraction(1, 2)]
    shards = [KINGS.shard((5, 9), part=part, parts=2, **options) for part in (1, 2)]
    assert rowsweep.merge(shards) == KINGS.count((5, 9), **options)
