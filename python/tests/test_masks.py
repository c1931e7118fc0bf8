"""Rules of masks, which are traced, and row rules that list their successors."""

import pickle
from functools import reduce
from operator import or_

import pytest

from rowsweep import BadInput, Error, Problem, TooLarge


def knights(above, row):
    return (above[1] << 2 | above[1] >> 2 | above[0] << 1 | above[0] >> 1) & row


def test_masks_count_what_the_catalogue_counts():
    traced, known = Problem.from_masks(2, knights), Problem("knights")
    for board, options in [((12, 12), {}), ((6, 6), {"wrap": "torus"}), ((200, 5), {"k": 7}), ("..#\n1..\n...", {})]:
        assert traced.count(board, **options) == known.count(board, **options)
    assert (traced.sample((6, 6), seed=1)[0] == known.sample((6, 6), seed=1)[0]).all()
    assert pickle.loads(pickle.dumps(traced)).max((8, 8)) == (32, 2)


def test_the_functions_run_once_for_any_number_of_counts():
    calls = []
    problem = Problem.from_masks(1, lambda above, row: calls.append(row) or above[0] & row)
    assert [problem.count((width, 2)) for width in (1, 2, 100)] == [3, 9, 3**100]
    assert len(calls) == 1


def test_grades_count_bits():
    grades = {"changes": lambda above, row: above[0] ^ row, "gaps": lambda above, row: ~row}
    problem = Problem.from_masks(1, lambda above, row: 0, grades)
    assert problem.table((1, 2), by=["changes", "gaps"]) == {(0, 2): 1, (1, 0): 1, (1, 1): 1, (2, 1): 1}


def test_check_calls_the_functions_on_real_masks():
    def artillery(above, row):
        return reduce(or_, [*above, row << 1, row << 2], 0) & row

    Problem.from_masks(2, artillery).check((3, 4), wrap="x")
    calls = []

    def fickle(above, row):
        calls.append(row)
        return row & row << min(len(calls), 2)

    with pytest.raises(Error, match="brute force"):
        Problem.from_masks(0, fickle).check((4, 2))


@pytest.mark.parametrize(
    ("clashes", "says"),
    [
        (lambda above, row: above[0] & row == 0, "return the mask of the cells that clash"),
        (lambda above, row: not above[0] & row, "in place of `or`"),
        (lambda above, row: row if above[0] else 0, "not true or false"),
        (lambda above, row: bin(row), "not a number"),
        (lambda above, row: row.bit_count(), "To count bits"),
        (lambda above, row: row & (row - 1), "not a number"),
        (lambda above, row: row & 0b11, "3 cannot be combined"),
        (lambda above, row: above & row, "`tuple` cannot be combined"),
        (lambda above, row: row << -1, "0 or more"),
        (lambda above, row: False, "False cannot be returned"),
        (lambda above, row: None, "None cannot be returned"),
    ],
)
def test_a_mask_is_no_number(clashes, says):
    with pytest.raises(BadInput, match=says):
        Problem.from_masks(1, clashes)


def test_other_mistakes_name_their_cause(tmp_path):
    with pytest.raises(IndexError):
        Problem.from_masks(1, knights)
    with pytest.raises(TooLarge, match="64 columns"):
        Problem.from_masks(0, lambda above, row: row & row << 70).count((3, 3))
    # A checkpoint knows the rule by its operations, so an edited one does not get the old answer.
    assert [Problem.from_masks(2, knights).count((3, 3), checkpoint=tmp_path) for _ in range(2)] == [94, 94]
    with pytest.raises(BadInput, match="another job"):
        Problem.from_masks(2, lambda above, row: above[0] & row).count((3, 3), checkpoint=tmp_path)


def test_a_row_rule_may_list_its_successors():
    asked = []

    def allows(earlier, step):
        asked.append(step)
        return all(abs(step - last) == 1 for last in earlier)

    def steps(width, earlier):
        return [earlier[0] - 1, earlier[0] + 1] if earlier else None

    walks = Problem.from_rows(range, 1, allows, candidates=steps)
    assert walks.count((1000, 3), strategy="rows") == 998 * 4 + 2
    assert len(asked) < 20_000
    with pytest.raises(BadInput, match=r"Problem\.from_masks"):
        walks.count((3, 3), wrap="x")


@pytest.mark.parametrize("route", ["residues", "limbs", "halves"])
def test_every_route_to_an_exact_count(route):
    assert Problem("hard-squares").count((10, 10), exact=route) == 2030049051145980050


def test_check_finds_a_list_of_successors_that_is_too_short():
    def allows(earlier, step):
        return all(abs(step - last) <= 1 for last in earlier)

    walks = Problem.from_rows(range, 1, allows, candidates=lambda width, earlier: earlier or None)
    with pytest.raises(Error, match="against brute force"):
        walks.check((3, 3))
