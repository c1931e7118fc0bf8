"""A real cluster of worker processes, on the loopback address."""

import os
import signal
import threading
import time
from fractions import Fraction

import pytest
from distributed import Client, LocalCluster

from rowsweep import FREE, HOLE, BadInput, Problem, TooLarge, cluster

KNIGHTS = Problem("knights")


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, resources={"MEMORY": 2**30}, **LOOPBACK) as workers, Client(workers) as client:
        yield client


def test_answers_are_those_of_one_machine(client):
    assert cluster.count(client, KNIGHTS, (6, 40), k=20) == KNIGHTS.count((6, 40), k=20)
    assert cluster.table(client, KNIGHTS, ["..#..", "....."], parts=9) == KNIGHTS.table(["..#..", "....."])
    assert cluster.sequence(client, KNIGHTS, "NxN", n=range(7), wrap="x") == KNIGHTS.sequence(
        "NxN", n=range(7), wrap="x"
    )
    nim = Problem("moore-nim", piles=4, stones="N")
    assert cluster.sequence(client, nim, n=range(4, 7)) == {4: 7, 5: 0, 6: 36}


def test_each_shape_is_a_task_for_each_sweep(client):
    done = []
    terms = cluster.sequence(client, KNIGHTS, "4x2N", n=range(5, 60, 3), k="N", progress=lambda *_: done.append(1))
    assert terms == KNIGHTS.sequence("4x2N", n=range(5, 60, 3), k="N") and len(done) == 1
    array = cluster.sequence(client, KNIGHTS, "MxN", antidiagonals=5)
    assert list(array.items()) == list(KNIGHTS.sequence("MxN", antidiagonals=5).items())
    for question in ("table", "max", "min"):
        found = getattr(cluster, question)(client, KNIGHTS, "3xN", n=range(6))
        assert found == getattr(KNIGHTS, question)("3xN", n=range(6))
    with pytest.raises(TooLarge) as refusal:
        cluster.max(client, KNIGHTS, "NxN", n=range(3, 40, 30), memory="8M", strategy="cells")
    assert refusal.value.partial == {3: (5, 2)}


def test_weights_give_what_they_give_on_one_machine(client):
    for weight in (Fraction(-1, 3), 0.3):
        options = {"weight": {"pieces": weight}}
        assert cluster.count(client, KNIGHTS, (4, 9), **options) == KNIGHTS.count((4, 9), **options)
        terms = cluster.sequence(client, KNIGHTS, "3xN", n=range(4), **options)
        assert terms == pytest.approx(KNIGHTS.sequence("3xN", n=range(4), **options)) and terms.plot()


def test_a_restarted_run_does_only_what_is_missing(client, tmp_path):
    assert cluster.count(client, KNIGHTS, (4, 4), parts=5, folder=tmp_path) == 1365
    first, *others = sorted(tmp_path.iterdir())
    first.unlink()
    tasks = []
    assert cluster.count(client, KNIGHTS, (4, 4), folder=tmp_path, progress=lambda *news: tasks.append(news)) == 1365
    assert tasks == [("tasks", 1.0)]
    assert cluster.count(client, KNIGHTS, (3, 3), parts=5, folder=tmp_path) == 94
    others[0].write_text(others[0].read_text()[:-9])
    with pytest.raises(BadInput, match=others[0].name):
        cluster.count(client, KNIGHTS, (4, 4), folder=tmp_path)


def test_one_folder_tells_jobs_apart_by_names_that_stay(client, tmp_path):
    ising = Problem("ising")
    for by in (["broken", "up"], ["up", "broken"]):
        assert cluster.table(client, ising, (2, 1), by=by, parts=1, folder=tmp_path) == ising.table((2, 1), by=by)
    assert sorted(os.listdir(tmp_path)) == ["shard-e86d155bd677963a-1-of-1.json", "shard-f6421f7c17ba6207-1-of-1.json"]


def test_shards_of_arrays_keep_their_names(client, tmp_path):
    heavy, options = Problem(values=2, grades={"g": "v * w"}), {"parts": 1, "folder": tmp_path, "k": {"g": 4}}
    assert cluster.count(client, heavy, [[1, FREE, HOLE]], data={"w": [[1, 3, -5]]}, wrap="x", **options) == 1
    assert os.listdir(tmp_path) == ["shard-73f9f5816c6a429f-1-of-1.json"]
    boards = [[[1, 12, FREE]], [[11, 2, FREE]], [[11, 11, FREE]]]
    colourings = Problem("colourings", colours=13)
    assert [cluster.count(client, colourings, board, parts=1, folder=tmp_path) for board in boards] == [12, 12, 0]
    assert len(os.listdir(tmp_path)) == 4


def test_refusals_come_back_as_they_are(client):
    with pytest.raises(BadInput, match="unknown grade"):
        cluster.count(client, KNIGHTS, (4, 4), k={"kings": 1})
    with pytest.raises(TooLarge):
        cluster.count(client, KNIGHTS, (5000, 5000))


def test_a_killed_worker_changes_nothing(client, tmp_path):
    marker = tmp_path / "killed"

    def profiles(width):
        # The first shard to start after the estimate takes its worker down with it.
        if (tmp_path / "estimated").exists() and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(60)
        return range(2**width)

    rule = Problem.from_rows(profiles, 1, lambda rows, row: not row & (row >> 1 | sum(rows)), name="apart")
    progress = lambda *_: (tmp_path / "estimated").touch()
    answer = cluster.count(client, rule, (6, 200), parts=12, progress=progress)
    assert marker.exists() and answer == Problem("hard-squares").count((6, 200))


def test_a_residue_is_one_task(client):
    assert cluster.count(client, KNIGHTS, (4, 4), mod=1000) == 365


def test_a_residue_on_a_torus_is_split(client, tmp_path):
    residue = cluster.count(client, KNIGHTS, (7, 7), wrap="torus", mod=1000, parts=3, folder=tmp_path)
    assert residue == KNIGHTS.count((7, 7), wrap="torus") % 1000 and len(os.listdir(tmp_path)) == 3


def test_counts_may_be_up_to_symmetry(client):
    assert cluster.count(client, KNIGHTS, (4, 4), up_to_symmetry=True) == 218
    assert cluster.count(client, KNIGHTS, (4, 4), up_to_symmetry=True, mod=100) == 18


def test_data_gives_the_size_and_k_may_be_a_range(client):
    heavy = Problem(grades={"g": "v * w"})
    assert cluster.count(client, heavy, data={"w": "12\n48\n"}, k=range(3, 9)) == 6


def test_samples_come_back_whole(client):
    samples = client.submit(Problem("dominoes").sample, (4, 4), n=2, seed=5).result()
    assert (samples.total, samples.seed, len(samples[1].tiles)) == (36, 5, 8)


def test_ctrl_c_stops_the_shards_that_are_running(client):
    def busy():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    def interrupt():
        while busy() < 2:
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    # Each shard would take hours.
    with pytest.raises(KeyboardInterrupt):
        cluster.count(client, KNIGHTS, (10, 200000), parts=4, strategy="cells")
    assert client.submit(int, "7").result(timeout=100) == 7


def dying_once(marker):
    """Hard squares, whose first use kills its worker."""

    def profiles(width):
        if not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return range(2**width)

    return Problem.from_rows(profiles, 1, lambda rows, row: not row & (row >> 1 | sum(rows)), name="apart")


@pytest.mark.parametrize("limits", [["2G"], ["2G", "1G"]])
def test_a_run_outlives_the_only_worker_that_suits_it(limits, tmp_path):
    with LocalCluster(n_workers=0, **LOOPBACK) as workers, Client(workers) as client:
        for count, limit in enumerate(limits, 1):
            workers.new_spec["options"] = workers.new_spec["options"] | {"memory_limit": limit}
            workers.scale(count)
            client.wait_for_workers(count)
        assert cluster.count(client, dying_once(tmp_path / "killed"), (4, 4), parts=2) == 1234


def test_an_adaptive_cluster_starts_from_no_worker():
    with LocalCluster(n_workers=0, **LOOPBACK) as workers, Client(workers) as client:
        workers.adapt(minimum=0, maximum=2, interval="100ms")
        assert cluster.count(client, KNIGHTS, (4, 4), parts=3) == 1365
