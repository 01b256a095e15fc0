"""Charts of points and curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from textwrap import wrap

from workbench.report.drawing import STYLES, XY, Drawing, Label, Marker, Stroke, text_width

WIDTH, HEIGHT = 340.0, 240.0  # of the area inside the axes
_LEFT, _TOP, _BELOW, _ROW = 52.0, 30.0, 52.0, 20.0
_MOST_MARKS = 30  # on one curve


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[XY]
    joined: bool = False


def chart(description: str, x: str, y: str, series: Sequence[Series], backdrop: Sequence[XY] = ()) -> Drawing:
    """Up to `drawing.STYLES` series on axes named `x` and `y`, over faint dots at `backdrop`, with a legend."""
    if len(series) > STYLES:
        raise ValueError(f"a chart can tell {STYLES} series apart, not {len(series)}")
    everything = [*backdrop, *(point for one in series for point in one.points)] or [(0.0, 0.0)]
    across, up = _Axis([p[0] for p in everything], WIDTH), _Axis([p[1] for p in everything], HEIGHT)
    left = max([_LEFT, *(text_width(_numeral(tick)) + 10 for tick in up.ticks)])
    above, below, legend = _rows(y), _rows(x), [_rows(one.name) for one in series]
    top = _TOP + _ROW * (len(above) - 1)
    bottom, right = top + HEIGHT, left + WIDTH
    row = bottom + _BELOW + _ROW * (len(below) - 1) + 6  # of the legend

    def place(point: XY) -> XY:
        return left + across.place(point[0]), bottom - up.place(point[1])

    drawing = Drawing(right + 28, row - 6 + _ROW * sum(map(len, legend)), description)
    drawing.strokes.append(Stroke(((left, top), (left, bottom), (right, bottom)), "axis"))
    drawing.labels += [Label(left + WIDTH / 2, bottom + 34 + _ROW * i, words) for i, words in enumerate(below)]
    drawing.labels += [Label(left - 8, _TOP - 16 + _ROW * i, words, "start") for i, words in enumerate(above)]
    for tick in across.ticks:
        at = left + across.place(tick)
        drawing.strokes.append(Stroke(((at, bottom), (at, bottom + 4)), "axis"))
        drawing.labels.append(Label(at, bottom + 15, _numeral(tick)))
    for tick in up.ticks:
        at = bottom - up.place(tick)
        drawing.strokes.append(Stroke(((left - 4, at), (left, at)), "axis"))
        drawing.labels.append(Label(left - 8, at, _numeral(tick), "end"))
        if any(one.joined for one in series):
            drawing.strokes.append(Stroke(((left, at), (right, at)), "grid"))

    radius = min(5.0, max(1.5, 0.36 * min(across.spacing, up.spacing)))
    drawing.marks += [Marker(*place(point), "faint", min(radius, 1.5)) for point in backdrop]
    for style, one in enumerate(series):
        points = [place(point) for point in one.points]
        if one.joined:
            drawing.strokes += [Stroke(tuple(points), style), Stroke(((left - 8, row), (left + 24, row)), style)]
            points = points[:: ceil(len(points) / _MOST_MARKS) or 1]
        # Later curves have smaller marks, so that all stay visible where they coincide.
        size = max(2.6, 5.0 - 0.9 * style) if one.joined else radius
        drawing.marks += [*(Marker(*point, style, size) for point in points), Marker(left + 8, row, style)]
        for words in legend[style]:
            drawing.labels.append(Label(left + 32, row, words, "start"))
            row += _ROW
    return drawing


def _rows(text: str) -> list[str]:
    """The text in lines that are no wider than the chart."""
    attempts = (wrap(text, letters) for letters in range(60, 0, -2))
    return next(rows for rows in attempts if all(text_width(row) <= WIDTH - 8 for row in rows)) or [""]


class _Axis:
    def __init__(self, values: Sequence[float], length: float) -> None:
        low, high = min(values), max(values)
        span = high - low or 1.0
        self._low, self._scale = low - span * 0.05, length / (span * 1.1)
        self.spacing = length / len(set(values))
        unit = 10.0 ** floor(log10(span / 8))
        step = next(unit * n for n in (1, 2, 5, 10) if span / (unit * n) <= 8)
        if all(value == int(value) for value in values):
            step = max(step, 1.0)
        self.ticks = [step * n for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]

    def place(self, value: float) -> float:
        return (value - self._low) * self._scale


def _numeral(value: float) -> str:
    return f"{value + 0:g}".replace("-", "−")
