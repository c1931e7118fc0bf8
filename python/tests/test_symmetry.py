import itertools

import numpy as np
import pytest

from rowsweep import BadInput, Problem

KINGS = Problem("kings")


def images(grid):
    turns = [np.rot90(grid, turn) for turn in range(4)]
    return [*turns, *(turn.T for turn in turns)]


def test_classes_are_those_of_the_listed_configurations():
    grids = [np.asarray(grid) for grid in KINGS.enumerate((4, 4))]
    classes = {min(image.tobytes() for image in images(grid)): int(grid.sum()) for grid in grids}
    assert KINGS.count((4, 4), up_to_symmetry=True) == len(classes)
    by_pieces = {pieces: len(list(same)) for pieces, same in itertools.groupby(sorted(classes.values()))}
    assert KINGS.table((4, 4), up_to_symmetry=["quarter-turn", "mirror-x"]) == by_pieces
    assert KINGS.count((4, 4), up_to_symmetry=False) == len(grids)
    assert KINGS.count((4, 4), symmetric="diagonal") == sum(np.array_equal(grid, grid.T) for grid in grids)


def test_the_group_says_what_each_class_fixes():
    count, group = KINGS.burnside((5, 5))
    assert group.order == 8 and sum(each.size * each.fixed for each in group.classes) == 8 * count
    assert all(each.fixed == KINGS.count((5, 5), symmetric=each.motion) for each in group.classes[1:])
    table = KINGS.table((5, 5), up_to_symmetry="half-turn")
    assert [each.fixed for each in table.symmetry.classes] == [
        KINGS.table((5, 5)),
        KINGS.table((5, 5), symmetric="half-turn"),
    ]
    assert KINGS.table((5, 5)).symmetry is None


def test_samples_have_their_symmetry():
    for sample in Problem("colourings", colours=9).sample((5, 5), n=5, seed=1, symmetric="quarter-turn"):
        assert np.array_equal(sample, np.rot90(sample))


def test_a_symmetry_that_the_rule_lacks_is_refused():
    with pytest.raises(BadInput, match="mirror-x"):
        Problem("hard-hexagons").count((4, 4), up_to_symmetry="mirror-x")
    with pytest.raises(BadInput, match="up_to_symmetry"):
        KINGS.count((4, 4), up_to_symmetry=8)
