"""What rests on what, as a drawing. Graphviz lays it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, hypot
from textwrap import wrap

from workbench.report.drawing import XY, Arrow, Box, Drawing, text_width
from workbench.report.prose import Link

_INCH = 72  # Graphviz's unit, in pixels
_LINE, _MARGIN, _HEAD, _GAP = 16.0, 4.0, 7.0, 12.0


@dataclass(frozen=True)
class GraphNode:
    title: str
    caption: str
    verdict: str
    link: Link


Edge = tuple[int, int]  # positions among the nodes


def graph(nodes: Sequence[GraphNode], uses: Sequence[Edge], checks: Sequence[Edge], current: int | None) -> Drawing:
    """Edges run from what is used to what uses it, and from a result to the citation that it checks a part of."""
    from pygraphviz import AGraph

    edges = [*uses, *checks]
    titles = [_lines(node.title) for node in nodes]
    sizes = [
        (max(map(text_width, (*lines, node.caption))) + 16, _LINE * (len(lines) + 1) + 10)
        for node, lines in zip(nodes, titles, strict=True)
    ]
    linked = {i: sizes[i] for i in sorted({end for edge in edges for end in edge})}
    # Graphviz sees sizes and numbers only: no user's text, and no font that could differ between machines.
    source = [
        "digraph { rankdir=LR; nodesep=0.18; ranksep=0.55; ",
        'node [shape=box, label="", fixedsize=true]; ',
        *(f"{i} [width={width / _INCH:.3f}, height={height / _INCH:.3f}]; " for i, (width, height) in linked.items()),
        *(f"{tail} -> {head} [arrowsize=0.7]; " for tail, head in edges),
        "}",
    ]
    layout = AGraph(string="".join(source)).draw(format="plain", prog="dot").decode().replace("\\\n", "")
    (_, _, width, height), *rows = map(str.split, layout.splitlines())

    def place(x: str, y: str) -> XY:
        return _MARGIN + float(x) * _INCH, _MARGIN + (float(height) - float(y)) * _INCH

    def box(i: int, x: float, y: float, size: XY) -> Box:
        return Box(x, y, *size, titles[i], nodes[i].caption, nodes[i].verdict, nodes[i].link, i == current)

    right, bottom = place(width, "0")
    drawing = Drawing(right + _MARGIN, bottom + _MARGIN, "Dependency graph")
    for kind, *fields in rows:
        if kind == "node":
            drawing.boxes.append(box(i := int(fields[0]), *place(*fields[1:3]), sizes[i]))
        elif kind == "edge":
            numbers = fields[3 : 3 + 2 * int(fields[2])]
            curve = tuple(map(place, numbers[::2], numbers[1::2]))
            tail, head = map(int, fields[:2])
            dashed, dotted = nodes[tail].verdict == "cited", (tail, head) in checks
            drawing.arrows.append(Arrow(curve, _head(*curve[-2:]), dashed, dotted))
    # What stands alone goes in rows underneath. Graphviz would make one tall column of it.
    if alone := [i for i in range(len(nodes)) if i not in linked]:
        wide, high = (max(sizes[i][axis] for i in alone) + _GAP for axis in (0, 1))
        columns = min(len(alone), max(4, int(right // wide)))
        for n, i in enumerate(alone):
            x, y = _MARGIN + (n % columns + 0.5) * wide, bottom + _GAP + (n // columns + 0.5) * high
            drawing.boxes.append(box(i, x - _GAP / 2, y + _GAP / 2, (wide - _GAP, high - _GAP)))
        drawing.width = max(drawing.width, columns * wide - _GAP + 2 * _MARGIN)
        drawing.height += _GAP + ceil(len(alone) / columns) * high
    return drawing


def _lines(title: str) -> tuple[str, ...]:
    """At the end of a line, the word "a" would be set as a symbol, so it stays with the next."""
    tied = re.sub(r"\b([aAI]) ", "\\1\N{NO-BREAK SPACE}", title)
    lines = wrap(tied, 20, max_lines=3, placeholder="…") or [""]
    return tuple(line.replace("\N{NO-BREAK SPACE}", " ") for line in lines)


def _head(before: XY, end: XY) -> tuple[XY, ...]:
    """Graphviz ends a curve where its arrowhead begins."""
    x, y = end
    length = hypot(x - before[0], y - before[1]) or 1.0
    dx, dy = (x - before[0]) / length * _HEAD, (y - before[1]) / length * _HEAD
    return (x + dx, y + dy), (x - 0.4 * dy, y + 0.4 * dx), (x + 0.4 * dy, y - 0.4 * dx)
