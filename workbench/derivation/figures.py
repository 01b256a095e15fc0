"""Reading an author's description of a figure or a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING

from workbench.derivation.findings import CountTable, Figure
from workbench.derivation.proof import prose
from workbench.errors import InputError
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Number, Undecided
from workbench.kernel.terms import Term, is_integer
from workbench.notation import Scope

if TYPE_CHECKING:
    from workbench.notation import Source

MAX_POINTS = 10_000
MAX_COUNTED = 10**9  # points in the ranges of a table
MAX_SERIES = 8  # as many as have a mark of their own


def read_figure(
    scope: Scope,
    caption: str,
    series: Mapping[str, Source],
    over: Mapping[str, range],
    fixed: Mapping[str, Source],
    axes: Sequence[Source] | None,
    assume: Sequence[Source],
    result: str | None,
) -> Figure:
    if not isinstance(series, Mapping) or not 1 <= len(series) <= MAX_SERIES:
        raise InputError(f"a figure shows 1 to {MAX_SERIES} formulas, each under a name: {{'name': 'formula'}}")
    formulas = {prose(name, "name"): scope.parse(formula) for name, formula in series.items()}
    kinds = {formula.boolean for formula in formulas.values()}
    if len(kinds) > 1:
        raise InputError("a figure shows conditions as regions or numbers as curves, not both")
    wanted, kind = (2, "regions need two") if True in kinds else (1, "curves need one")
    if (
        not isinstance(over, Mapping)
        or len(over) != wanted
        or not all(isinstance(r, range) and r for r in over.values())
    ):
        raise InputError(f"{kind} of the variables to run over a range, as in over={{'x': range(10)}}")
    if prod(len(values[: MAX_POINTS + 1]) for values in over.values()) > MAX_POINTS:
        raise InputError(f"a figure has at most {MAX_POINTS:,} points")
    running = [_variable(scope, name) for name in over]
    coordinates = running if axes is None else [scope.expression(axis) for axis in axes]
    if len(coordinates) != wanted:
        raise InputError(f"{kind} of 'axes', not {len(coordinates)}")
    ranges = {x.value: values for x, values in zip(running, over.values(), strict=True)}
    point = dict(_fixed(_variable(scope, name), value) for name, value in fixed.items())
    hypotheses = tuple(map(scope.formula, assume))
    free = {x.value for term in (*formulas.values(), *coordinates, *hypotheses) for x in term.free}
    if missing := sorted(free - ranges.keys() - point.keys()):
        raise InputError(f"the figure needs a value for {', '.join(missing)}, in 'fixed'")
    if twice := sorted(ranges.keys() & point.keys()):
        raise InputError(f"{twice[0]} is in both 'over' and 'fixed'")
    up = coordinates[1] if wanted == 2 else None
    return Figure(prose(caption, "caption"), formulas, ranges, point, coordinates[0], up, hypotheses, result)


def read_table(
    scope: Scope,
    caption: str,
    cases: Mapping[str, Source],
    condition: Source,
    over: Mapping[str, range],
    assume: Iterable[Source],
    result: str | None,
) -> CountTable:
    if not isinstance(cases, Mapping) or not cases:
        raise InputError("a table has one or more cases, each under a name: {'name': 'condition'}")
    if not isinstance(over, Mapping) or not all(isinstance(r, range) and r for r in over.values()):
        raise InputError("a table needs a range for each variable, as in over={'x': range(10)}")
    if prod((values[-1] - values[0]) // values.step + 1 for values in over.values()) > MAX_COUNTED:
        raise InputError(f"the ranges of a table have at most {MAX_COUNTED:,} points")
    rows = {prose(name, "name"): scope.formula(case) for name, case in cases.items()}
    counted, hypotheses = scope.formula(condition), tuple(map(scope.formula, assume))
    ranges = {_variable(scope, name).value: values for name, values in over.items()}
    if missing := sorted(
        {x.value for term in (*rows.values(), counted, *hypotheses) for x in term.free} - ranges.keys()
    ):
        raise InputError(f"the table needs a range for {', '.join(missing)}, in 'over'")
    return CountTable(prose(caption, "caption"), rows, counted, ranges, hypotheses, result)


def _variable(scope: Scope, name: str) -> Term:
    if (x := scope.expression(name)).op not in ("int", "real"):
        raise InputError(f"'{name}' is no variable; to draw against it, name it in 'axes'")
    return x


def _fixed(x: Term, written: Source) -> tuple[str, Number]:
    value = Scope().expression(written)
    try:
        if x.op == "int" and not evaluate(is_integer(value), {}):
            raise InputError(f"{x.value} is an integer, and cannot be {written}")
        return x.value, evaluate(value, {})
    except (Undefined, Undecided):
        raise InputError(f"'fixed' gives {x.value} no exact value") from None
