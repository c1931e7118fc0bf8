"""States a rule and a board for rowsweep."""

import json
from pathlib import Path

from .rule import Board, Rule


def problem_file(rule: Rule, board: Board) -> str:
    lines = [] if rule.tiles else [f"values = {rule.values}"]
    if rule.pictures:
        lines += [f"forbid = {json.dumps(rule.pictures)}", f'orient = "{rule.orient}"']
    if rule.requirements:
        texts = [f"clue < 0 or {each.text}" if each.only_at_clues else each.text for each in rule.requirements]
        lines.append(f"require = {json.dumps(texts)}")
    if rule.scored:
        lines += ["[grades]", f'score = "weight * ({rule.scored})"']
    uses = {}
    for total, target in zip(rule.sums, board.targets, strict=True):
        if total.stated_as == "uses":
            uses[total.of] = [f"uses = {target}"]
        elif total.stated_as == "sum":
            relation = f"% {total.modulus} ==" if total.modulus else total.relation
            lines += ["[[sum]]", f'of = "{total.of}"', f'per = "{total.per}"', f'is = "s {relation} {target}"']
    for value, (shape, orient) in enumerate(rule.tiles):
        lines += ["[[tile]]", f'name = "tile{value}"', f'shape = "{shape}"', f'orient = "{orient}"']
        lines += uses.get(f"v == {value}", [])
    return "\n".join(lines) + "\n"


def write_problem(rule: Rule, board: Board, folder: Path) -> list[str]:
    """Writes the problem's files, and returns rowsweep's arguments."""

    def written(name: str, text: str) -> str:
        (folder / name).write_text(text)
        return str(folder / name)

    arguments = [rule.command, written("rule.toml", problem_file(rule, board))]
    if rule.holes:
        rows = ["".join("." if place in board.cells else "#" for place in row) for row in board.rows()]
        arguments.append(written("map.txt", "\n".join(rows) + "\n"))
    else:
        arguments.append(f"{board.width}x{board.length}")
    if rule.wrap:
        arguments += ["--wrap", "x" * board.wraps[0] + "y" * board.wraps[1]]
    for name, is_read, grid, blank in ("clue", rule.clues, board.clues, -1), ("weight", rule.scored, board.weights, 0):
        if is_read:
            rows = [" ".join(str(grid.get(place, blank)) for place in row) for row in board.rows()]
            path = written(f"{name}.txt", "\n".join(rows) + "\n")
            arguments += ["--data", f"{name}={path}"]
    for total, target in zip(rule.sums, board.targets, strict=True):
        if total.stated_as == "-k":
            arguments += ["-k", str(target)]
    return [*arguments, "--mod", "1e9+7"]
