"""What a rule and a board are made of."""

from dataclasses import dataclass, field

Place = tuple[int, int]

ORTH = [(0, -1), (-1, 0), (1, 0), (0, 1)]
DIAG = [(-1, -1), (1, -1), (-1, 1), (1, 1)]
HOODS = {
    "orth": ORTH,
    "diag": DIAG,
    "king": ORTH + DIAG,
    "knight": [(a * x, b * y) for a, b in ((1, 2), (2, 1)) for x, y in DIAG],
    "hex": [*ORTH, (1, -1), (-1, 1)],
}


@dataclass
class Requirement:
    """An expression that means the same in a problem file and in C++. It counts in one hood at most."""

    text: str
    hood: str = ""
    only_at_clues: bool = False


@dataclass
class Sum:
    """A condition on totals. It is stated as a `sum`, as a tile's `uses`, or as `-k`.

    The target is `base` plus `share` of the group's cells. For `%` it is the remainder.
    """

    of: str
    per: str
    relation: str
    base: int = 0
    share: float = 0
    modulus: int = 0
    stated_as: str = "sum"


@dataclass
class Clues:
    """A clue counts the 1s in a hood of a hidden solution. `density` is its share of cells that are not 0."""

    hood: str
    density: float
    shown: float
    counts_itself: bool
    modulus: int


@dataclass
class Rule:
    family: str
    values: int = 2
    requirements: list[Requirement] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    orient: str = "fixed"
    tiles: list[tuple[str, str]] = field(default_factory=list)
    sums: list[Sum] = field(default_factory=list)
    clues: Clues | None = None
    command: str = "count"
    scored: str = ""
    weights: tuple[int, int] = (0, 0)
    wrap: str = ""
    holes: float = 0
    aspect: float = 1
    turned: bool = False

    def traits(self) -> list[str]:
        """The groups, other than the family, in which the summary counts this rule."""
        found = {requirement.hood for requirement in self.requirements} | {self.wrap, self.command}
        found |= {total.stated_as for total in self.sums}
        found |= {"holes" if self.holes else "", "" if self.tiles else f"{self.values} values"}
        return sorted(found - {"", "count"})


@dataclass
class Board:
    """`targets` has a number for each of the rule's sums. Holes are the places that `cells` lacks."""

    width: int
    length: int
    wraps: tuple[bool, bool]
    cells: set[Place]
    targets: list[int] = field(default_factory=list)
    clues: dict[Place, int] = field(default_factory=dict)
    weights: dict[Place, int] = field(default_factory=dict)

    def rows(self) -> list[list[Place]]:
        return [[(x, y) for x in range(self.width)] for y in range(self.length)]

    def moved(self, place: Place, offset: Place) -> Place:
        x, y = place[0] + offset[0], place[1] + offset[1]
        return x % self.width if self.wraps[0] else x, y % self.length if self.wraps[1] else y


def gains(expression: str, values: int) -> list[int]:
    """What `1`, `v`, `v == N` or `v != N` comes to for each value."""
    match expression.split():
        case ["1"]:
            return [1] * values
        case ["v"]:
            return list(range(values))
        case ["v", relation, number]:
            return [int((value == int(number)) == (relation == "==")) for value in range(values)]
    raise ValueError(expression)


def orientations(picture: str, orient: str) -> list[dict[Place, str]]:
    """The distinct ways that a picture lies, each with its first mark at (0, 0)."""
    marks = {(x, y): mark for y, row in enumerate(picture.split("/")) for x, mark in enumerate(row) if mark != "."}
    found: list[dict[Place, str]] = []
    for way in range({"fixed": 1, "rotations": 4, "all": 8}[orient]):
        left, top = min(marks)
        marks = {(x - left, y - top): mark for (x, y), mark in marks.items()}
        if marks not in found:
            found.append(marks)
        marks = {(y, x) if way == 3 else (-y, x): mark for (x, y), mark in marks.items()}
    return found
