"""Turns a seed and a number into a rule on a board of the right size, and caches the result."""

import hashlib
import json
import math
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from . import plain
from .draw import FAMILIES, draw_board, draw_rule, least_width
from .problem import write_problem
from .rule import Board, Rule
from .timing import timed

MOST_WIDTH = 40
MOST_LENGTH = 500
# A board may take this many times the least work.
WORK_SPREAD = 3
# This share of the cases may have no configuration.
EMPTY_SHARE = 0.1


@dataclass
class Case:
    number: int
    family: str
    traits: list[str]
    size: str
    arguments: list[str]
    plain_command: list[str]
    plain_seconds: float
    answer: str
    work: int


@dataclass
class Trial:
    board: Board
    seconds: float
    answer: str
    work: int

    def is_empty(self) -> bool:
        return self.answer in ("0", "none")


def sized(rule: Rule, attempt: Callable[[int, int], Trial | None], least_work: int, may_be_empty: bool) -> Trial | None:
    """Widens the board while the work allows, and then lengthens it. Gives None if no size suits the rule."""
    last, width, empty_run = None, 0, 0
    for wider in range(least_width(rule), MOST_WIDTH + 1):
        trial = attempt(wider, round(wider * rule.aspect))
        if trial is None:
            break
        if trial.work >= least_work:
            return trial
        empty_run = empty_run + 1 if trial.is_empty() else 0
        if empty_run == 4 and not may_be_empty:
            return None
        growth = trial.work / max(1, last.work) if last else 1
        last, width = trial, wider
        if trial.work * min(growth, 16) > 2 * WORK_SPREAD * least_work:
            break
    if last is None:
        return None
    length, too_long = round(width * rule.aspect), MOST_LENGTH + 1
    while length + 1 < too_long:
        guess = math.ceil(length * min(4, 1.3 * least_work / max(1, last.work)))
        longer = min(guess, (length + too_long) // 2)
        trial = attempt(width, longer)
        if trial is None:
            too_long = longer
        elif trial.work >= least_work:
            return trial
        elif trial.is_empty() and last.is_empty() and not may_be_empty:
            return None
        else:
            last, length = trial, longer
    return None


def try_rule(
    name: str, rule: Rule, folder: Path, least_work: int, may_be_empty: bool
) -> tuple[Trial, list[str]] | None:
    board_path = folder / "plain-board.txt"
    program = plain.compiled(rule, folder.parent.parent / "programs")
    command = [str(program), str(board_path), str(WORK_SPREAD * least_work)]

    def attempt(short: int, long: int) -> Trial | None:
        board = draw_board(Random(f"{name} {short} {long}"), rule, short, long)
        if not board.cells:
            return None
        board_path.write_text(plain.board_file(board))
        run = timed(command)
        if run.status == plain.TOO_LARGE:
            return None
        if run.status != 0:
            raise RuntimeError(f"the plain DP failed: {' '.join(command)}")
        answer, work = run.output.splitlines()
        return Trial(board, run.seconds, answer, int(work))

    trial = sized(rule, attempt, least_work, may_be_empty)
    return (trial, command) if trial and (may_be_empty or not trial.is_empty()) else None


def make_case(seed: int, number: int, least_work: int, folder: Path) -> Case:
    family = list(FAMILIES)[number % len(FAMILIES)]
    may_be_empty = Random(f"{seed} {number}").random() < EMPTY_SHARE
    found, draw = None, 0
    while not found:
        name = f"{seed} {number} {draw}"
        rule = draw_rule(Random(name), family)
        found = try_rule(name, rule, folder, least_work, may_be_empty)
        draw += 1
    trial, command = found
    size, arguments = f"{trial.board.width}x{trial.board.length}", write_problem(rule, trial.board, folder)
    seconds = min(trial.seconds, timed(command).seconds)
    return Case(number, family, rule.traits(), size, arguments, command, seconds, trial.answer, trial.work)


def load_case(seed: int, number: int, least_work: int, cache: Path, retime: bool) -> Case:
    """The cache is keyed by the code that makes the cases too, so an edit to it starts afresh."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), *plain.SOURCES]
    version = hashlib.sha256(f"{least_work} {cache}".encode() + b"".join(map(Path.read_bytes, sources))).hexdigest()
    folder = cache / version[:8] / f"{seed}-{number}"
    record = folder / "case.json"
    if record.exists():
        case = Case(**json.loads(record.read_text()))
        if not retime:
            return case
        case.plain_seconds = min(timed(case.plain_command).seconds for _ in range(2))
    else:
        folder.mkdir(parents=True, exist_ok=True)
        case = make_case(seed, number, least_work, folder)
    unfinished = record.with_suffix(".part")
    unfinished.write_text(json.dumps(asdict(case), indent=2))
    os.replace(unfinished, record)
    return case
