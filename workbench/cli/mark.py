"""workbench mark DIR [ANSWERS ...] [--csv FILE]"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import InputError
from workbench.phrases import count
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.teaching.gradebook import commonest_mistakes, write_marks
from workbench.teaching.key import load_key
from workbench.teaching.marking import Marks, mark_class, mark_file


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("worksheet", metavar="DIR", help="the folder that `workbench worksheet` wrote")
    answers = "a text file for each student, or a folder of them (default: the work that `serve` has stored)"
    add("answers", nargs="*", default=[], metavar="ANSWERS", help=answers)
    add("--csv", metavar="FILE", help="write the marks there, and the commonest mistakes beside it")
    effort = "the prover's effort for one step, in seconds' worth (default: 10)"
    add("--timeout", type=float, default=USUAL_TIMEOUT, metavar="S", help=effort)


def run(arguments: Namespace) -> int:
    statuses, results = set[int](), list[Marks]()
    stored = not arguments.answers
    for marks in mark_class(arguments.worksheet, timeout=arguments.timeout) if stored else _from_files(arguments):
        statuses.add(marks.status if marks else 2)
        if marks:
            print(json.dumps(marks.as_json()) if arguments.json else marks, flush=True)
            results.append(marks)
    if not arguments.json and (mistakes := [x for x in commonest_mistakes(results) if x.students > 1]):
        print("\nMade more than once")
        for question, mistake, students, example in mistakes:
            print(f"  Q{question:<3}{count(students, 'student'):14}{mistake}{f', as in {example}' if example else ''}")
    if stored and not results:
        print("Nobody has answered yet.", file=sys.stderr)
    if arguments.csv:
        print("Wrote {} and {}.".format(*write_marks(results, arguments.csv)), file=sys.stderr)
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def _from_files(arguments: Namespace) -> Iterator[Marks | None]:
    key = load_key(Path(arguments.worksheet))  # a bad key ends the run; a bad file of answers costs only itself
    for file in (file for name in arguments.answers for file in _files(name)):
        try:
            yield mark_file(key, file, arguments.timeout)
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            if arguments.json:
                print(json.dumps({"file": file, "error": str(error)}))
            yield None


def _files(name: str) -> list[str]:
    """An empty folder stands for itself, and so is reported like any file that cannot be read."""
    inside = Path(name).iterdir() if Path(name).is_dir() else ()
    return sorted(str(path) for path in inside if not path.name.startswith(".")) or [name]
