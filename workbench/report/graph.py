"""What rests on what, as a drawing. Graphviz lays it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from textwrap import wrap

from workbench.report.drawing import XY, Arrow, Box, Drawing
from workbench.report.prose import Link

_INCH = 72  # Graphviz's unit, in pixels
_LETTER, _LINE, _MARGIN, _HEAD = 7.0, 16.0, 4.0, 7.0


@dataclass(frozen=True)
class Node:
    title: str
    caption: str
    verdict: str
    link: Link


def graph(nodes: Sequence[Node], edges: Sequence[tuple[int, int]], current: int | None = None) -> Drawing:
    """Edges run between positions in `nodes`, from what is used to what uses it."""
    from pygraphviz import AGraph

    titles = [tuple(wrap(node.title, 20, max_lines=3, placeholder="…")) or ("",) for node in nodes]
    sizes = [
        (_LETTER * max(map(len, (*lines, node.caption))) + 18, _LINE * (len(lines) + 1) + 10)
        for node, lines in zip(nodes, titles, strict=True)
    ]
    # Graphviz sees sizes and numbers only: no user's text, and no font that could differ between machines.
    source = [
        'digraph { rankdir=LR; nodesep=0.18; ranksep=0.55; pack=10; packmode="graph"; ',
        'node [shape=box, label="", fixedsize=true]; ',
        *(f"{i} [width={width / _INCH:.3f}, height={height / _INCH:.3f}]; " for i, (width, height) in enumerate(sizes)),
        *(f"{tail} -> {head} [arrowsize=0.7]; " for tail, head in edges),
        "}",
    ]
    layout = AGraph(string="".join(source)).draw(format="plain", prog="dot").decode().replace("\\\n", "")
    (_, _, width, height), *rows = map(str.split, layout.splitlines())

    def place(x: str, y: str) -> XY:
        return _MARGIN + float(x) * _INCH, _MARGIN + (float(height) - float(y)) * _INCH

    right, bottom = place(width, "0")
    drawing = Drawing(right + _MARGIN, bottom + _MARGIN, "Dependency graph")
    for kind, *fields in rows:
        if kind == "node":
            node = nodes[i := int(fields[0])]
            x, y = place(*fields[1:3])
            drawing.boxes.append(Box(x, y, *sizes[i], titles[i], node.caption, node.verdict, node.link, i == current))
        elif kind == "edge":
            numbers = fields[3 : 3 + 2 * int(fields[2])]
            curve = tuple(map(place, numbers[::2], numbers[1::2]))
            drawing.arrows.append(Arrow(curve, _head(*curve[-2:]), dashed=nodes[int(fields[0])].verdict == "cited"))
    return drawing


def _head(before: XY, end: XY) -> tuple[XY, ...]:
    """Graphviz ends a curve where its arrowhead begins."""
    x, y = end
    length = hypot(x - before[0], y - before[1]) or 1.0
    dx, dy = (x - before[0]) / length * _HEAD, (y - before[1]) / length * _HEAD
    return (x + dx, y + dy), (x - 0.4 * dy, y + 0.4 * dx), (x + 0.4 * dy, y - 0.4 * dx)
