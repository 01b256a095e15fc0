"""Pictures as plain shapes, which `drawing.svg` and `drawing.tex` print.

Lengths are CSS pixels, from the top left corner. A `style` is a number from 0: it picks a shape and a dash pattern
as well as a colour, so that nothing depends on colour alone.
"""

from dataclasses import dataclass, field
from typing import Literal
from unicodedata import east_asian_width

from workbench.report.prose import Link

XY = tuple[float, float]

# The outline of each style's mark, around (0, 0); the first is a circle.
OUTLINES: tuple[tuple[XY, ...], ...] = (
    (),
    ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    ((0, -1.2), (1.15, 0.9), (-1.15, 0.9)),
    ((0, -1.3), (1.1, 0), (0, 1.3), (-1.1, 0)),
)
STYLES = 2 * len(OUTLINES)  # filled, then hollow


def text_width(text: str) -> float:
    """A little more than it takes in a drawing's font."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "MW—" or east_asian_width(letter) in "WF":
        return 14.5
    if letter.isupper() or letter in "mw+−=<>≤≥×%&#@":
        return 11.5
    return 5.0 if letter in " ijlft.,:;'’!" else 7.5


@dataclass(frozen=True)
class Stroke:
    points: tuple[XY, ...]
    style: int | Literal["axis", "grid"]


@dataclass(frozen=True)
class Marker:
    x: float
    y: float
    style: int | Literal["faint"]
    radius: float = 4.0

    @property
    def outline(self) -> list[XY]:
        corners = () if self.style == "faint" else OUTLINES[self.style % len(OUTLINES)]
        return [(self.x + self.radius * dx, self.y + self.radius * dy) for dx, dy in corners]

    @property
    def hollow(self) -> bool:
        return self.style != "faint" and self.style >= len(OUTLINES)


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # of its middle
    text: str
    align: Literal["start", "middle", "end"] = "middle"


@dataclass(frozen=True)
class Arrow:
    curve: tuple[XY, ...]  # a start, then two control points and an end for each Bézier segment
    head: tuple[XY, ...]
    dashed: bool = False
    dotted: bool = False


@dataclass(frozen=True)
class Box:
    x: float
    y: float  # of its middle
    width: float
    height: float
    lines: tuple[str, ...]
    caption: str
    verdict: str
    link: Link
    current: bool = False


@dataclass
class Drawing:
    width: float
    height: float
    description: str  # for those who cannot see it
    strokes: list[Stroke] = field(default_factory=list)
    marks: list[Marker] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
