"""What several commands share: the options that declare a claim, and the exit status of verdicts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

_NUMBERS = (
    ("--int", "a,b", "integer variables"),
    ("--real", "x,y", "real variables"),
    ("--assume", "FORMULA", "a hypothesis"),
    ("--define", "DEFINITION", "a definition, such as 'f(x) = 1/x for x > 0'"),
)
_STRUCTURES = (
    ("--sequence", "'a(i)'", "sequences, each with its indices"),
    ("--vector", "'x,y: d'", "vectors, and their length"),
    ("--matrix", "'A,B: m × n'", "matrices, and their shape"),
    ("--random", "X,Y", "random variables"),
    ("--constant", "C", "real constants"),
)


def add_declarations(parser: ArgumentParser, structures: bool = False) -> None:
    for flag, metavar, meaning in (*_NUMBERS, *(_STRUCTURES if structures else ())):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated")


def declarations(arguments: Namespace) -> dict[str, Any]:
    """The keywords of `read_claim` and of the functions that pass them on."""
    keywords = {"integers": " ".join(arguments.int), "reals": " ".join(arguments.real)}
    if "sequence" in arguments:
        keywords |= {sort: getattr(arguments, sort) for sort in ("sequence", "vector", "matrix", "random")}
        keywords["constants"] = arguments.constant
    return keywords | {"assume": arguments.assume, "define": arguments.define}


def exit_status(verdicts: Iterable[str]) -> int:
    found = set(verdicts)
    return 1 if found & {"refuted", "undefined", "vacuous"} else 3 if found & {"tested", "unknown"} else 0
