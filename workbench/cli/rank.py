"""workbench rank DATA"""

from __future__ import annotations

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from math import log1p
from typing import TYPE_CHECKING

from workbench.cli.notes import notes
from workbench.cli.progress import progress

if TYPE_CHECKING:
    from workbench.rlct.choice import Selection

BAR = 24  # characters


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="a matrix, a 3-D stack of replicates, or a file for each")
    add("--method", metavar="NAME", help="auto (default) estimates the noise; poisson assumes it; held-out needs none")
    add("--max-rank", type=int, metavar="K", help="the largest rank to try (default: 30)")
    add("--threshold", metavar="NAME", help="the bound that the score uses: gamma (default), paper, earlier or exact")
    add("--seed", type=int, metavar="S", help="of the fits' starts (default: 0)")
    add("--out", metavar="DIR", help="write a report with a plot there")
    add("--key", metavar="NAME", help="the variable or the sheet to read, in a file of several")
    add("--header", action=BooleanOptionalAction, help="whether a table's first row holds titles")
    add("--decimal", choices=list(".,"), metavar="MARK", help="a table's decimal mark, . or ,")


def run(arguments: Namespace) -> int:
    names = "method", "max_rank", "threshold", "seed"
    options = {name: given for name in names if (given := getattr(arguments, name)) is not None}
    with notes(), progress() as show:
        from workbench.rlct.observations import read_matrices
        from workbench.rlct.selection import choose_rank

        data = read_matrices(arguments.data, key=arguments.key, header=arguments.header, decimal=arguments.decimal)
        selection = choose_rank(data, progress=show, **options)
    print(json.dumps(selection.as_json()) if arguments.json else "\n".join(_summary(selection)))
    if arguments.out is not None:
        from workbench.rlct.pages import rank_report

        rank_report(selection, arguments.out)
        if not arguments.json:
            print(f"Report: rank.html in {arguments.out}")
    return 3 if selection.at_limit else 0


def _summary(selection: Selection) -> Iterator[str]:
    yield from selection.setting
    yield ""
    yield from _criteria(selection) if selection.scores else _held_out_errors(selection)
    yield ""
    yield selection.conclusion
    for caution in selection.cautions:
        yield f"Caution: {caution}"


def _held_out_errors(selection: Selection) -> Iterator[str]:
    yield f"{'rank':>4} {'held-out error':>16}"
    for rank, error in selection.held_out:
        yield f"{rank:4} {error:16.2%}{'*' * (rank == selection.rank)}"


def _criteria(selection: Selection) -> Iterator[str]:
    yield f"{'rank':>4} {'log-likelihood':>16} {'BIC':>14} {'sBIC':>14}   sBIC, on a log scale from its best"
    gaps = [log1p(selection.scores[selection.rank - 1].sbic - score.sbic) for score in selection.scores]
    for (rank, likelihood, sbic, bic), gap in zip(selection.scores, gaps, strict=True):
        marks = ["*" if rank == chosen else " " for chosen in (selection.bic_rank, selection.rank)]
        bar = "#" * (1 + int((BAR - 1) * (1 - gap / (max(gaps) or 1))))
        yield f"{rank:4} {likelihood:16,.1f} {bic:14,.1f}{marks[0]}{sbic:14,.1f}{marks[1]}  {bar}"
