"""Points as JSON: exact values as text, such as "-3/4"."""

from collections.abc import Mapping

from workbench.kernel.evaluation import Point, evaluate
from workbench.notation import Scope, number_text


def dump_point(point: Point | None) -> dict[str, str] | None:
    return None if point is None else {name: number_text(value) for name, value in point.items()}


def load_point(texts: Mapping[str, str] | None) -> Point | None:
    if texts is None:
        return None
    return {name: evaluate(Scope().expression(text), {}) for name, text in texts.items()}


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {number_text(value)}" for name, value in point.items()) or "every point"
