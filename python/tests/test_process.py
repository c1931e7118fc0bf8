"""Limits on memory and forks, each in a process of its own."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")

PRELUDE = """
import mmap, os, resource
import pytest
from rowsweep import Problem, TooLarge

knights = Problem("knights")

def leave(megabytes, limit=resource.RLIMIT_AS, line="VmSize"):
    with open("/proc/self/status") as status:
        used = next(int(each.split()[1]) for each in status if each.startswith(line))
    resource.setrlimit(limit, ((used << 10) + (megabytes << 20), -1))
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", PRELUDE + textwrap.dedent(script)], timeout=200, check=False)
    assert done.returncode == 0


def test_free_memory_is_read_for_each_job():
    run("""
        leave(2000)
        limit = lambda: knights.explain((4, 4))["memory"]
        before = limit()
        taken = mmap.mmap(-1, 1500 << 20)
        assert limit() < before / 3
        taken.close()
        assert limit() > before * 0.8
    """)


def test_results_that_do_not_fit_are_refused():
    run("""
        leave(250)
        with pytest.raises(TooLarge, match="the terms so far") as caught:
            Problem("kings").sequence("1xN", n=range(10**9), mod=7)
        assert caught.value.partial[4] == 1
        with pytest.raises(TooLarge, match="samples"):
            knights.sample((8, 8), n=10**6)
    """)


def test_threads_are_fitted_to_the_room_that_is_left():
    run("""
        exact = knights.count((12, 12), threads=1)
        reserved = mmap.mmap(-1, 4 << 30, prot=0)
        leave(150)
        assert knights.count((12, 12), threads=8, strategy="frontier") == exact
        leave(150, resource.RLIMIT_DATA, "VmData")
        assert knights.count((12, 12), threads=8, strategy="frontier") == exact
    """)


def test_a_listing_goes_on_in_a_forked_child():
    run("""
        listing = knights.enumerate((10, 10), threads=2, limit=600)
        next(listing)
        if os.fork() == 0:
            os._exit(sum(1 for _ in listing) != 599)
        assert os.wait()[1] == 0
    """)


def test_with_no_room_for_a_thread_the_engine_runs_on_the_callers():
    run("""
        leave(70)
        assert len(Problem("dominoes").sample((8, 8), n=1000)) == 1000
        with pytest.raises(KeyboardInterrupt):
            knights.count((8, 10**10), mod=7, strategy="cells", progress=lambda *_: os.kill(os.getpid(), 2))
        leave(12)
        assert knights.count((4, 4)) == 1365
    """)
