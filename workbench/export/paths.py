"""Where each format's files go in a report. This imports nothing, so a run that exports nothing pays nothing."""

from typing import NamedTuple


class System(NamedTuple):
    name: str
    suffix: str


SYSTEMS = {"sympy": System("SymPy", "py"), "lean": System("Lean", "lean")}


def path(format: str, id: str) -> str:
    """With a hyphen in each name: Python would take a script called `fractions.py` for its own module."""
    paper, _, name = id.partition("/")
    return f"{format}/{paper}--{name}.{SYSTEMS[format].suffix}"


def listing(format: str) -> str:
    """The results that have no file, each with the reason."""
    return f"{format}/not-exported.txt"
