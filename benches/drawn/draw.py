"""Draws random rules, and boards of a given size for them."""

import math
from collections.abc import Callable
from random import Random

from .rule import HOODS, Board, Clues, Place, Requirement, Rule, Sum, gains, orientations

SHAPES = ["##", "###", "##/#.", "####", "##/##", "###/#..", "###/.#.", "##./.##", "###/##.", "#.#/###", ".#./###/.#."]


def draw_hood(random: Random, rule: Rule) -> str:
    """Draws a hood, and gives up whatever would leave no board small enough for it."""
    hood = random.choice(list(HOODS))
    if hood == "knight":
        rule.values, rule.wrap = 2, ""
    if rule.wrap == "torus":
        rule.values = 2
    return hood


def counting(random: Random, rule: Rule, hood: str, kind: str) -> Requirement:
    size, value = len(HOODS[hood]), random.randrange(rule.values)
    counted = random.choice([str(value), str(value), "v", f"(v + 1) % {rule.values}"])
    count = f"count({hood}, {counted})"
    number = min(size - 1, max(1, round(size / rule.values) + random.randint(-1, 1)))
    guards = [f"v != {random.randrange(rule.values)} or ", f"v == {random.randrange(rule.values)} or "]
    if kind == "equalities":
        other = random.choice([n for n in range(size + 1) if 0 < abs(n - number) <= 2])
        tests = [f"{count} == {number}", f"{count} == {number} or {count} == {other}", f"{count} != {number}"]
        tests.append(f"(v == {random.randrange(rule.values)}) == ({count} == {number})")
        if rule.values > 2:
            tests.append(f"count({hood}, {value}) == count({hood}, {(value + 1) % rule.values})")
    elif kind == "inequalities":
        tests = [f"{count} <= {number}", f"{count} >= {number}", f"{count} >= {number} and {count} <= {number + 1}"]
        tests += [f"{count} >= v", f"count({hood}, {value}) >= count({hood}, {(value + 1) % rule.values})"]
    else:
        tests = [f"{count} % 2 == {random.randrange(2)}", f"({count} + v) % 2 == {random.randrange(2)}"]
        tests.append(f"{count} % 3 {random.choice(['==', '!='])} {random.randrange(3)}")
    return Requirement(random.choice([*guards, ""]) + random.choice(tests), hood)


def add_counts(random: Random, rule: Rule) -> None:
    hood = draw_hood(random, rule)
    kind = rule.family if rule.family != "mixed" else random.choice(["equalities", "inequalities", "parities"])
    rule.requirements.append(counting(random, rule, hood, kind))
    if random.random() < 0.25:
        rule.requirements.append(counting(random, rule, random.choice([hood, "orth"]), "inequalities"))


def add_pictures(random: Random, rule: Rule) -> None:
    rule.orient = random.choice(["fixed", "rotations", "all"])
    for _ in range(random.randint(1, rule.values)):
        width, length = random.choice([(2, 1), (1, 2), (3, 1), (2, 2), (2, 2), (3, 2), (2, 3), (3, 3)])
        marked = random.sample(range(width * length), random.randint(2, min(4, width * length)))
        marks = "".join(str(random.randrange(rule.values)) if i in marked else "." for i in range(width * length))
        rule.pictures.append("/".join(marks[y * width : (y + 1) * width] for y in range(length)))


def add_clues(random: Random, rule: Rule) -> None:
    rule.values = min(rule.values, 3)
    hood = draw_hood(random, rule)
    mosaic, modulus = random.random() < 0.5, random.choice([0, 0, 0, 0, 2])
    rule.clues = Clues(hood, random.uniform(0.2, 0.55), random.uniform(0.2, 0.6), mosaic, modulus)
    count = f"count({hood}, 1) + (v == 1)" if mosaic else f"count({hood}, 1)"
    text = f"({count}) % 2 == clue" if modulus else f"{count} {random.choice(['==', '==', '==', '<='])} clue"
    rule.requirements.append(Requirement(text, hood, only_at_clues=True))
    if not mosaic:
        rule.requirements.append(Requirement("v == 0", only_at_clues=True))


def draw_sum(random: Random, rule: Rule, per: str) -> Sum:
    of = random.choice(["v", f"v == {random.randrange(1, rule.values)}", "v != 0"])
    relation = random.choice(["==", "<=", "%"])
    if relation == "%":
        modulus = random.randint(2, 7 if per == "board" else 3)
        return Sum(of, per, relation, base=random.choice([0, random.randrange(modulus)]), modulus=modulus)
    if per != "board" and random.random() < 0.4:
        return Sum(of, per, relation, base=random.randint(1, 3))
    return Sum(of, per, relation, share=random.uniform(0.15, 0.45))


def add_sums(random: Random, rule: Rule) -> None:
    groups = random.choice(["board", "row", "column", "row column", "row column", "column board"]).split()
    rule.sums += [draw_sum(random, rule, per) for per in groups]
    if len(groups) == 1 or random.random() < 0.5:
        add_pictures(random, rule)


def add_mixture(random: Random, rule: Rule) -> None:
    add_counts(random, rule)
    if random.random() < 0.5:
        add_pictures(random, rule)
    else:
        rule.sums.append(draw_sum(random, rule, random.choice(["board", "row", "column"])))


def add_tiles(random: Random, rule: Rule) -> None:
    shapes = random.sample(SHAPES, random.randint(1, 3))
    rule.tiles = [(shape, random.choice(["all", "all", "rotations", "fixed"])) for shape in shapes]
    if len(shapes) == 1 or random.random() < 0.5:
        rule.tiles.append((random.choice([shape for shape in ("#", "##") if shape not in shapes]), "rotations"))
    rule.values = len(rule.tiles)
    if random.random() < 0.5:
        for value in random.sample(range(rule.values), random.randint(1, rule.values - 1)):
            rule.sums.append(Sum(f"v == {value}", "board", "==", base=random.randint(1, 8), stated_as="uses"))


FAMILIES: dict[str, Callable[[Random, Rule], None]] = {
    "equalities": add_counts,
    "inequalities": add_counts,
    "parities": add_counts,
    "pictures": add_pictures,
    "clues": add_clues,
    "sums": add_sums,
    "tiles": add_tiles,
    "mixed": add_mixture,
}


def add_question(random: Random, rule: Rule) -> None:
    question = random.choices(["count", "-k", "max", "min"], [65, 17, 11, 7])[0]
    if question == "-k" and any(total.per == "board" for total in rule.sums):
        return
    if question == "-k" and not rule.tiles:
        rule.sums.append(Sum("v != 0", "board", "==", share=random.uniform(0.15, 0.6), stated_as="-k"))
    elif question == "-k":
        mean_size = sum(shape.count("#") for shape, _ in rule.tiles) / len(rule.tiles)
        rule.sums.append(Sum("1", "board", "==", share=1 / mean_size, stated_as="-k"))
    elif question in ("max", "min"):
        rule.command = question
        rule.scored = random.choice(["v", f"v == {random.randrange(rule.values)}"])
        rule.weights = random.choice([(1, 9), (1, 1000), (-50, 50)])


def draw_rule(random: Random, family: str) -> Rule:
    rule = Rule(
        family,
        values=random.choice([2, 2, 2, 3, 3, 4]),
        wrap=random.choices(["", "cylinder", "torus"], [66, 17, 17])[0],
        holes=random.uniform(0.03, 0.2) if random.random() < 0.2 else 0,
        aspect=random.choice([1, 1, 1, 1.5, 2, 4]),
        turned=random.random() < 0.25,
    )
    FAMILIES[family](random, rule)
    add_question(random, rule)
    return rule


def least_width(rule: Rule) -> int:
    """On a board this wide no cell meets a neighbour twice, and no tile meets itself."""
    return 5 if rule.tiles and rule.wrap else 3


def plant_clues(random: Random, rule: Rule, clues: Clues, board: Board) -> None:
    cells = sorted(board.cells)
    hidden = {cell: random.randrange(1, rule.values) if random.random() < clues.density else 0 for cell in cells}
    for cell in cells:
        if random.random() < clues.shown and (clues.counts_itself or not hidden[cell]):
            seen = [cell, *(board.moved(cell, offset) for offset in HOODS[clues.hood])]
            count = sum(hidden.get(place) == 1 for place in seen)
            board.clues[cell] = count % clues.modulus if clues.modulus else count
    board.targets = [sum(gains(total.of, rule.values)[value] for value in hidden.values()) for total in rule.sums]


def plant_tiling(random: Random, rule: Rule, board: Board) -> None:
    """Lays tiles greedily and makes holes of the cells left over, so that there is a tiling."""
    ways = [(value, way) for value, tile in enumerate(rule.tiles) for way in orientations(*tile)]
    covered: set[Place] = set()
    laid = []
    for cell in sorted(board.cells):
        for value, way in random.sample(ways, len(ways)):
            places = {board.moved(cell, offset) for offset in way}
            if places <= board.cells and not places & covered:
                covered |= places
                laid.append(value)
                break
    board.cells = covered
    board.targets = [sum(gains(total.of, rule.values)[value] for value in laid) for total in rule.sums]


def tileable_length(rule: Rule, width: int, length: int) -> int:
    """The next length at which the tiles can add up to the area, if there is one."""
    sizes = {f"v == {value}": shape.count("#") for value, (shape, _) in enumerate(rule.tiles)}
    taken = sum(sizes.pop(total.of) * total.base for total in rule.sums if total.stated_as == "uses")
    divisor = math.gcd(*sizes.values())
    return next((n for n in range(length, length + divisor) if (width * n - taken) % divisor == 0), length)


def draw_board(random: Random, rule: Rule, short: int, long: int) -> Board:
    if rule.tiles and not rule.holes:
        long = tileable_length(rule, short, long)
    width, length = (long, short) if rule.turned else (short, long)
    wraps = {"": (False, False), "cylinder": (not rule.turned, rule.turned), "torus": (True, True)}[rule.wrap]
    cells = [(x, y) for y in range(length) for x in range(width) if random.random() >= rule.holes]
    board = Board(width, length, wraps, set(cells))
    sizes = {"board": len(cells), "row": width, "column": length}
    board.targets = [total.base + math.ceil(total.share * sizes[total.per]) for total in rule.sums]
    if rule.scored:
        board.weights = {cell: random.randint(*rule.weights) for cell in cells}
    if rule.clues:
        plant_clues(random, rule, rule.clues, board)
    if rule.tiles and rule.holes:
        plant_tiling(random, rule, board)
    return board
