"""Arguments and printing. Each command is a module with `configure(parser)` and `run(arguments) -> exit status`."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from workbench.errors import InputError

COMMANDS = {
    "verify": "check proof files and write their report",
    "prove": "prove a claim, or find a counterexample",
    "enumerate": "check a claim at every point of an integer grid",
    "recheck": "check the certificates of a report with the kernel alone",
    "audit": "find the algebra slips in a LaTeX or Markdown document",
    "factorize": "factorize and cluster non-negative data with SMNMF",
    "experiments": "compare SMNMF with other clustering methods, and with its theorems",
    "rlct": "bound or measure the real log canonical threshold of NMF",
    "rank": "choose the inner dimension of NMF from the data",
    "explain": "walk through a derivation, with numbers if you give some",
    "worksheet": "write a derivation with blanks in it, and its solutions",
    "mark": "mark students' answers to a worksheet",
    "serve": "check lines in the browser as they are typed: a scratch pad, and worksheets",
    "new": "start a proof file",
}


def main(argv: Sequence[str] | None = None) -> int:
    # With a space before it, argparse takes a formula such as -x^2<=0 for a value, and not for an option.
    words = [re.sub(r"^(?=-[^-].)", " ", word) for word in (sys.argv[1:] if argv is None else argv)]
    if words[:1] in ([], ["help"]):
        words = [*words[1:2], "--help"]
    parser = argparse.ArgumentParser(
        prog="workbench",
        description="Check the algebra in mathematical papers.",
        epilog="To begin: workbench new first. For a command's options: workbench COMMAND --help.",
    )
    parser.add_argument("--version", action="version", version=_version() if "--version" in words else "")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # only the chosen command is imported
            module = import_module(f"workbench.cli.{name}")
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print JSON on standard output")
            command.set_defaults(run=module.run)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would otherwise choke on λ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(200_000, 100)  # proofs make millions of small tuples, and hardly a cycle
    atexit.register(gc.freeze)  # or Python would look through them all once more as it leaves
    arguments, left_over = parser.parse_known_args(words)
    if left_over:
        commands.choices.get(words[0], parser).error(_unrecognized(left_over))
    try:
        return int(arguments.run(arguments))
    except BrokenPipeError:  # the reader has what it wanted; keep the flush at exit quiet
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except Exception:  # Python's own exit status would be 1, which here means "refuted"
        import traceback

        print(f"{traceback.format_exc()}internal error: there is no verdict; please report this", file=sys.stderr)
        return 70


def _version() -> str:
    from importlib.metadata import version  # slow to import

    return f"proof-workbench {version('proof-workbench')}"


def _unrecognized(words: Sequence[str]) -> str:
    message = f"unrecognized arguments: {' '.join(word.strip() for word in words)}"
    if any(word.startswith("--") for word in words):
        return message
    return f"{message}\nA value with spaces in it needs quotes around it, and a list is written with commas: a,b"
