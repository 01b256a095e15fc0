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

USES = {
    "check a claim or a document": {
        "prove": "prove a claim, or find a counterexample",
        "enumerate": "check a claim at every point of an integer grid",
        "audit": "find the slips in a LaTeX, Markdown or Jupyter document",
    },
    "write and check proofs": {
        "new": "start a proof file",
        "verify": "check proof files; write a report, or SymPy and Lean files",
        "recheck": "check the certificates of a report with the kernel alone",
    },
    "teach": {
        "explain": "walk through a derivation, with numbers if you give some",
        "worksheet": "write a derivation with blanks in it, and its solutions",
        "serve": "open a scratch pad and worksheets to the browser",
        "mark": "mark students' answers to a worksheet",
    },
    "factorize data (non-negative matrix factorization, NMF)": {
        "factorize": "factorize and cluster non-negative data with SMNMF",
        "rank": "choose the inner dimension of NMF from the data",
        "rlct": "bound or measure the real log canonical threshold of NMF",
        "experiments": "compare SMNMF with other methods, and with its theorems",
    },
}
COMMANDS = {name: summary for commands in USES.values() for name, summary in commands.items()}


def main(argv: Sequence[str] | None = None) -> int:
    # With a space before it, argparse takes a formula such as -x^2<=0 for a value, and not for an option.
    words = [re.sub(r"^(?=-[^-].)", " ", word) for word in (sys.argv[1:] if argv is None else argv)]
    if words[:1] in ([], ["help"]):
        words = [*words[1:2], "--help"]
    parser = argparse.ArgumentParser(
        prog="workbench",
        usage="%(prog)s [-h] [--version] COMMAND ...",
        description=_overview(),
        epilog="To begin: workbench new first\nFor a command's options: workbench COMMAND --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=_version() if "--version" in words else "")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", prog=parser.prog, help=argparse.SUPPRESS)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, description=summary)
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


def _overview() -> str:
    """argparse cannot put subcommands under headings."""
    lines = ["Check the algebra in mathematical papers."]
    for use, commands in USES.items():
        lines += ["", f"{use}:", *(f"  {name:13}{summary}" for name, summary in commands.items())]
    return "\n".join(lines)


def _version() -> str:
    from importlib.metadata import version  # slow to import

    return f"proof-workbench {version('proof-workbench')}"


def _unrecognized(words: Sequence[str]) -> str:
    message = f"unrecognized arguments: {' '.join(word.strip() for word in words)}"
    if any(word.startswith("--") for word in words):
        return message
    return f"{message}\nA value with spaces in it needs quotes around it, and a list is written with commas: a,b"
