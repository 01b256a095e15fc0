"""Points as JSON: exact values as text, such as "-3/4"."""

from collections.abc import Mapping
from typing import Any

from workbench.errors import InputError
from workbench.kernel.evaluation import Point, Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.notation import Scope, Source, number_text


def exact(name: str, written: Source) -> Any:
    """The number that a witness gives to a name."""
    try:
        return evaluate(Scope().expression(written), {})
    except (Undefined, Undecided):
        raise InputError(f"the witness gives {name} no exact value") from None


def dump_point(point: Point | None) -> dict[str, str] | None:
    return None if point is None else {name: number_text(value) for name, value in point.items()}


def load_point(texts: Mapping[str, str] | None) -> Point | None:
    if texts is None:
        return None
    return {name: evaluate(Scope().expression(text), {}) for name, text in texts.items()}


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {number_text(value)}" for name, value in point.items()) or "every point"
