"""The tables that a paper declares, counted on the grid."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.derivation.findings import CountTable
from workbench.derivation.opaque import Equations
from workbench.errors import InputError
from workbench.grid import survey
from workbench.kernel.terms import Claim
from workbench.report.prose import Link, Text, prose


class CountRow(NamedTuple):
    name: Text
    points: str
    holding: str
    share: str


@dataclass(frozen=True)
class TableView:
    link: Link
    caption: Text
    rows: tuple[CountRow, ...]
    key: tuple[Text, ...]  # the formula behind each row


def table_view(table: CountTable, link: Link, equations: Equations) -> TableView:
    """Opaque quantities have the values of their cited equations. Points to which those do not apply are left out."""
    claims = [equations.concrete(Claim((*table.hypotheses, case), table.condition)) for case in table.cases.values()]
    if not all(claims):
        raise InputError(f"{link.text} cannot be counted: no citation gives an equation for its quantities")
    rows = []
    for name, tally in zip(table.cases, survey([each.claim for each in claims if each], table.over), strict=True):
        if tally.undecided:
            raise InputError(f"{link.text} cannot be counted: exact arithmetic does not decide every point")
        holding = tally.points - tally.violations
        rows.append(CountRow(prose(name), f"{tally.points:,}", f"{holding:,}", _share(holding, tally.points)))
    key = (("Holds: ", table.condition), *((prose(name), ": ", case) for name, case in table.cases.items()))
    return TableView(link, prose(table.caption), tuple(rows), key)


def _share(part: int, whole: int) -> str:
    """Never rounded to none or to all."""
    if part in (0, whole):
        return "all" if part else "none"
    return f"{min(max(part / whole, 0.001), 0.999):.1%}"
