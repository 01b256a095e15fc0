"""What several commands share: the options that declare a claim, and the exit status of verdicts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any


def add_declarations(parser: ArgumentParser) -> None:
    for flag, metavar, meaning in (
        ("--int", "a,b", "integer variables"),
        ("--real", "x,y", "real variables"),
        ("--assume", "FORMULA", "a hypothesis"),
        ("--define", "DEFINITION", "a definition, such as 'f(x) = 1/x for x > 0'"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated")


def declarations(arguments: Namespace) -> dict[str, Any]:
    """The keywords of `read_claim` and of the functions that pass them on."""
    names = {"integers": " ".join(arguments.int), "reals": " ".join(arguments.real)}
    return names | {"assume": arguments.assume, "define": arguments.define}


def exit_status(verdicts: Iterable[str]) -> int:
    found = set(verdicts)
    return 1 if found & {"refuted", "undefined", "vacuous"} else 3 if found & {"tested", "unknown"} else 0
