"""workbench mark DIR ANSWERS ..."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from workbench.errors import InputError
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.teaching.key import load_key
from workbench.teaching.marking import mark


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("worksheet", metavar="DIR", help="the folder that `workbench worksheet` wrote")
    add("answers", nargs="+", metavar="ANSWERS", help="a text file for each student, or a folder of them")
    add("--timeout", type=float, default=USUAL_TIMEOUT, metavar="S", help="for each attempt at a proof (default: 10)")


def run(arguments: Namespace) -> int:
    load_key(Path(arguments.worksheet))  # a bad key ends the run; a bad file of answers costs only itself
    statuses = set()
    for file in (file for name in arguments.answers for file in _files(name)):
        try:
            marks = mark(arguments.worksheet, file, timeout=arguments.timeout)
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            if arguments.json:
                print(json.dumps({"file": file, "error": str(error)}))
            statuses.add(2)
        else:
            print(json.dumps(marks.as_json()) if arguments.json else marks, flush=True)
            statuses.add(marks.status)
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def _files(name: str) -> list[str]:
    """An empty folder stands for itself, and so is reported like any file that cannot be read."""
    inside = Path(name).iterdir() if Path(name).is_dir() else ()
    return sorted(str(path) for path in inside if not path.name.startswith(".")) or [name]
