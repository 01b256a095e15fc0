"""`workbench enumerate`."""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from workbench.cli.options import add_declarations, declarations, exit_status
from workbench.cli.progress import progress
from workbench.enumeration.command import enumerate_claim
from workbench.enumeration.fitting import FittedFormula
from workbench.enumeration.ranges import read_ranges
from workbench.enumeration.results import CaseRow, Enumeration, Extremum, value_text
from workbench.errors import InputError
from workbench.grid.question import flattened, integer_text, place_text
from workbench.grid.supervision import Progress, duration
from workbench.kernel.values import Point
from workbench.notation.points import dump_point
from workbench.phrases import count


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("proofs", nargs="?", metavar="PATH", help="your proof file or folder, before an id")
    parser.add_argument("claim", help="a formula, the id of a result, or `true` to count")
    for flag, metavar, meaning in (
        ("--range", "M,N=1..100", "the values of variables, or of an array q(1..8), both ends included"),
        ("--by", "EXPR", "count the points for each value of a number or a condition"),
        ("--branches", "EXPR", "count the points in each branch of a piecewise formula"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated")
    add_declarations(parser)
    parser.add_argument("--list", metavar="CONDITION", help="print the points where a condition holds")
    parser.add_argument("--extremes", metavar="EXPR", help="find the minimum and maximum of a number")
    parser.add_argument("--fit", action="store_true", help="find a formula for the counts and extremes of a table")
    parser.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    parser.add_argument("--checkpoint", metavar="FILE", help="save progress here, and resume if the file exists")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of a Dask scheduler")
    parser.add_argument(
        "--csv", action="store_true", help="print the listed points, the table or else the totals as CSV"
    )


def run(arguments: Namespace) -> int:
    tabulated = bool(arguments.by or arguments.branches)
    if arguments.csv and (arguments.json or (tabulated and arguments.list is not None)):
        raise InputError("--csv prints one table: drop --json, or one of --list and --by")
    listing = _Listing("json" if arguments.json else "csv" if arguments.csv else "text")
    with progress() as show:

        def on_progress(now: Progress) -> None:
            sys.stdout.flush()
            task = f"about {duration(now.seconds_left)} left, {now.violations:,} violations so far; per cent done"
            show(task, int(100 * now.fraction), 100)

        result = enumerate_claim(
            arguments.claim,
            read_ranges(arguments.range),
            proofs=arguments.proofs,
            **declarations(arguments),
            by=arguments.by,
            branches=arguments.branches,
            extremes=arguments.extremes,
            fit=arguments.fit,
            where=arguments.list,
            on_point=None if arguments.list is None else listing.add,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            checkpoint=arguments.checkpoint,
            on_progress=on_progress,
        )
    if arguments.json:
        fields = result.as_json()
        if arguments.list is not None and not listing.started:
            fields["listed"] = []
        print(f"\n], {json.dumps(fields)[1:]}" if listing.started else json.dumps(fields))
    elif arguments.csv:
        if not listing.started:
            rows = _sheet(result) if tabulated else _totals(result) if arguments.list is None else [result.variables]
            csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        print(*_summary(result), sep="\n", file=sys.stderr)
    else:
        print(*_table(result), *_summary(result), sep="\n")
    return exit_status([result.verdict])


class _Listing:
    """Prints points as they arrive. In JSON they open the object that the other fields will close."""

    def __init__(self, style: str) -> None:
        self.style, self.started = style, False

    def add(self, point: Point) -> None:
        if self.style == "json":
            opening = ",\n" if self.started else '{"listed": [\n'
            sys.stdout.write(opening + json.dumps(dump_point(point)))
        elif self.style == "csv":
            flat = flattened(point)
            if not self.started:
                csv.writer(sys.stdout, lineterminator="\n").writerow(flat)
            sys.stdout.write(f"{','.join(map(integer_text, flat.values()))}\n")
        else:
            print(place_text(point))
        self.started = True


def _cells(point: Point | None, names: Iterable[str]) -> list[str]:
    flat = flattened(point or {})
    return [integer_text(flat[name]) if point else "" for name in names]


def _sheet(result: Enumeration) -> Iterator[list[object]]:
    def text(cell: str) -> str:
        """A spreadsheet would take -x + 1 for a formula of its own."""
        return f"'{cell}" if cell.startswith(("-", "+", "=", "@")) else cell

    examples = (f"example {name}" for name in result.variables)
    yield [*map(text, result.columns), "points", "violations", *_ends(result), *examples]
    for row in result.cases:
        values = (text(x) if isinstance(x, str) else value_text(x) for x in row.values)
        yield [*values, row.points, row.violations, *_ends(result, row), *_cells(row.example, result.variables)]


def _ends(result: Enumeration, row: CaseRow | None = None) -> list[str]:
    """A row's least and greatest values, or their headings, if the table has them."""
    if "minimum" not in result.formulas:
        return []
    return ["" if x is None else value_text(x) for x in (row.minimum, row.maximum)] if row else ["minimum", "maximum"]


def _totals(result: Enumeration) -> Iterator[list[object]]:
    rows: list[tuple[str, object, Point | None]] = [("points", result.points, result.example)]
    rows.append(("violations", result.violations, result.witness))
    rows += [(name, value_text(extremum.value), extremum.at) for name, extremum in _extrema(result)]
    yield ["finding", "value", *result.variables]
    for finding, value, point in rows:
        yield [finding, value, *_cells(point, result.variables)]


def _extrema(result: Enumeration) -> list[tuple[str, Extremum]]:
    return [(name, found) for name, found in (("minimum", result.minimum), ("maximum", result.maximum)) if found]


def _table(result: Enumeration) -> Iterator[str]:
    if not result.columns:
        return
    counts = ["points"] if result.counting else ["points", "violations"]
    rows = [[*result.columns, *counts, *_ends(result), "example"]]
    for row in result.cases:
        example = place_text(row.example) if row.points else "(empty)"
        numbers = (f"{getattr(row, name):,}" for name in counts)
        rows.append([*map(value_text, row.values), *numbers, *_ends(result, row), example])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = ("<" * len(result.columns)).ljust(len(widths) - 1, ">") + "<"
    for cells in rows:
        yield "  ".join(f"{c:{align}{width}}" for c, align, width in zip(cells, aligns, widths, strict=True)).rstrip()


def _summary(result: Enumeration) -> Iterator[str]:
    for name, extremum in _extrema(result):
        yield f"{name} {value_text(extremum.value)} at {place_text(extremum.at)}"
    counts = [count(result.points, "point")]
    counts += [] if result.counting else [count(result.violations, "violation")]
    counts += [f"{result.undecided:,} undecided"] if result.undecided else []
    yield f"{result.verdict}{' (enumeration)' if result.evidence else ''}: {', '.join(counts)}"
    if result.witness:
        yield f"first violation: {place_text(result.witness)}"
    if result.example and (result.verdict == "proved" or result.counting):
        yield f"first point: {place_text(result.example)}"
    yield from result.notes
    for column, fitted in result.formulas.items():
        yield _formula(column, fitted, result.columns[0])


def _formula(column: str, fitted: FittedFormula | None, by: str) -> str:
    if fitted is None:
        return f"{column}: no polynomial or quasi-polynomial fits. One may need more rows, none cut short by a range."
    named = "" if fitted.variable == by else f", where {fitted.variable} is {by}"
    shape = f"degree {fitted.degree}" + (f", period {fitted.period}" if fitted.period > 1 else "")
    rows = f"found from {count(fitted.used, 'row')} and confirmed on {fitted.confirmed:,} more"
    span = f"{fitted.first} <= {fitted.variable} <= {fitted.last}"
    return f"tested: {column} = {fitted.formula}{named}\n  for {span}: {shape}, {rows}"
