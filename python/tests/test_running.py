"""Callables, threads and signals."""

import itertools
import os
import signal

import pytest

from rowsweep import BadInput, Problem, TooLarge


def rows(width):
    return (row for row in itertools.product([0, 1], repeat=width) if (1, 1) not in itertools.pairwise(row))


def apart(earlier, row):
    return not any(a and b for above in earlier for a, b in zip(above, row, strict=True))


def test_a_row_rule_answers_as_the_catalogue_does():
    mine = Problem.from_rows(rows, 1, apart, lambda _, row: sum(row), cell=lambda row, x: row[x], symmetric=True)
    known = Problem("hard-squares")
    assert mine.table((30, 4)) == known.table((30, 4))
    assert mine.formula("3xN") == known.formula("3xN")
    assert mine.marginals(["..#", "..."]).cells.tolist() == known.marginals(["..#", "..."]).cells.tolist()


def test_callables_run_only_while_the_graph_is_built():
    calls = []
    counted = Problem.from_rows(rows, 1, lambda earlier, row: calls.append(row) or apart(earlier, row))
    counted.count((4, 5000), mod=97, strategy="rows")
    assert 0 < len(calls) < 200


@pytest.mark.parametrize("method", ["profiles", "allows", "grade", "accepts", "cell"])
def test_exceptions_come_through_unchanged(method):
    mine = KeyError("mine")

    def fail(*_):
        raise mine

    methods = {"profiles": rows, "allows": apart, "cell": lambda row, x: row[x], method: fail}
    with pytest.raises(KeyError) as caught:
        Problem.from_rows(window=1, **methods).count(["#..", "..."])
    assert caught.value is mine


def test_stored_work_needs_a_name_and_no_broken_rule_is_stored(tmp_path):
    with pytest.raises(BadInput, match="name"):
        Problem.from_rows(rows, 1, apart).count((3, 3), checkpoint=tmp_path)
    with pytest.raises(ZeroDivisionError):
        Problem.from_rows(rows, 1, apart, accepts=lambda _: 1 / 0, name="mine").count((3, 3), checkpoint=tmp_path)
    assert Problem.from_rows(rows, 1, apart, name="mine").count((3, 3), checkpoint=tmp_path) == 63


def test_ctrl_c_stops_a_run_that_has_released_the_gil():
    # The run would take hours, and the callable runs only if the GIL is free.
    with pytest.raises(KeyboardInterrupt):
        Problem("knights").count(
            (8, 10**10), mod=7, strategy="cells", progress=lambda *_: os.kill(os.getpid(), signal.SIGINT)
        )
    assert Problem("knights").count((4, 4)) == 1365


def stated(folder, text):
    (folder / "rule.toml").write_text(text)
    return Problem.from_file(folder / "rule.toml")


def test_compiling_obeys_the_memory_limit_and_ctrl_c(tmp_path):
    crowded = stated(tmp_path, 'values = 10\nrequire = "v == 0 or count(king, v) + count(knight, v) < 3"')
    with pytest.raises(TooLarge, match="memory"):
        crowded.count((8, 8), memory="8M")
    with pytest.raises(KeyboardInterrupt):
        crowded.count((8, 8), progress=lambda *_: os.kill(os.getpid(), signal.SIGINT))


def test_frontier_counts_lights_out(tmp_path):
    # OEIS A075462.
    lights = stated(tmp_path, 'require = "(v + count(orth, 1)) % 2 == 1"')
    assert lights.count((9, 9), strategy="frontier") == 256
    assert len(lights.sample((9, 9), n=2, seed=1, strategy="frontier")) == 2
