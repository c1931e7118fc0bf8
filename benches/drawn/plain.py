"""Writes and compiles the plain DP for a rule. The sweep itself is in baselines/drawn_rule.h."""

import hashlib
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .rule import HOODS, Board, Rule, gains, orientations

BASELINES = Path(__file__).resolve().parent.parent / "baselines"
STEPS = BASELINES / "drawn_steps.cpp"
SOURCES = [STEPS, BASELINES / "drawn_rule.h", BASELINES / "state_table.h"]
COMPILER = ["g++", "-std=c++20", "-O3", "-march=native", "-I", str(BASELINES)]
TOO_LARGE = 3
RELATIONS = {"==": "EXACTLY", "<=": "AT_MOST", "%": "MODULO"}
VALUE_TYPES = {"count": "Count", "max": "Best<1>", "min": "Best<-1>"}


def braced(item: object) -> str:
    """Spells nested sequences as a C++ initialiser."""
    if isinstance(item, Iterable) and not isinstance(item, str):
        return "{" + ", ".join(map(braced, item)) + "}"
    return str(item).lower() if isinstance(item, bool) else str(item)


def source(rule: Rule) -> str:
    requirements = [
        (HOODS.get(each.hood, []), bool(re.search(r"\bv\b", each.text)), each.only_at_clues)
        for each in rule.requirements
    ]
    pictures = [(way, way.values()) for picture in rule.pictures for way in orientations(picture, rule.orient)]
    tiles = [(way, value) for value, tile in enumerate(rule.tiles) for way in orientations(*tile)]
    sums = [(gains(s.of, rule.values), s.per.upper(), RELATIONS[s.relation], s.modulus) for s in rule.sums]
    texts = [each.text.replace(f"count({each.hood}, ", "count(") for each in rule.requirements]
    tests = "".join(f"if (requirement == {index}) return {text};\n        " for index, text in enumerate(texts))
    return f"""#include "drawn_rule.h"

struct Code {{
    using Value = {VALUE_TYPES[rule.command]};
    static constexpr int VALUES = {rule.values};
    static constexpr bool HAS_REQUIREMENTS = {braced(bool(requirements))};
    static constexpr bool HAS_PICTURES = {braced(bool(pictures))};
    static constexpr bool HAS_SUMS = {braced(bool(sums))};

    static bool holds(int requirement, int v, int clue, auto count) {{
        {tests}return true;
    }}
}};

int main(int, char** arguments) {{
    Rule rule{{Code::VALUES}};
    rule.requirements = {braced(requirements)};
    rule.pictures = {braced(pictures)};
    rule.tiles = {braced(tiles)};
    rule.sums = {braced(sums)};
    rule.scores = {braced(gains(rule.scored or "1", rule.values))};
    return solve<Code>(rule, arguments);
}}
"""


def built(text: str, folder: Path, *flags: str) -> Path:
    """Compiles the text, unless the folder already holds the result."""
    digest = hashlib.sha256(text.encode() + b"".join(map(Path.read_bytes, SOURCES))).hexdigest()
    result = folder / digest[:16]
    if not result.exists():
        folder.mkdir(parents=True, exist_ok=True)
        code, unfinished = result.with_suffix(".cpp"), result.with_suffix(".part")
        code.write_text(text)
        subprocess.run([*COMPILER, "-o", unfinished, code, *flags], check=True)
        unfinished.rename(result)
    return result


def compiled(rule: Rule, folder: Path) -> Path:
    return built(source(rule), folder, str(built(STEPS.read_text(), folder, "-c")))


def board_file(board: Board) -> str:
    lines = [[board.width, board.length, *map(int, board.wraps)], board.targets]
    cells = [place for row in board.rows() for place in row if place in board.cells]
    lines += [[*cell, board.clues.get(cell, -1), board.weights.get(cell, 0)] for cell in cells]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)
