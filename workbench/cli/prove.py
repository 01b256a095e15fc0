"""`workbench prove`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable
from typing import Any

from workbench.cli.options import add_declarations, declarations, exit_status
from workbench.cli.progress import progress
from workbench.errors import InputError
from workbench.notation import read_claim
from workbench.notation.claim_files import read_claims
from workbench.prover.answers import Answer, prove, prove_file
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.prover.smtlib import to_smtlib


def configure(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("claim", nargs="?", help="a formula, such as '2*x*y <= x^2 + y^2'")
    source.add_argument("--file", metavar="CLAIMS.jsonl", help="a file with a claim a line")
    add_declarations(parser, structures=True)
    parser.add_argument(
        "--timeout", type=float, default=USUAL_TIMEOUT, metavar="S", help="for each claim (default: 10)"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="with --file: cores to use (default: all)")
    parser.add_argument("--unneeded", action="store_true", help="name the hypotheses that the proof can do without")
    parser.add_argument("--smtlib", action="store_true", help="print the claim for another solver, and do not prove it")


def run(arguments: Namespace) -> int:
    declared = declarations(arguments)
    if arguments.file is not None and any(declared.values()):
        raise InputError("each line of --file has its own declarations: drop --int, --assume and the like")
    if arguments.smtlib:
        return _export(arguments)
    options = {"timeout": arguments.timeout, "unneeded": arguments.unneeded}
    if arguments.file is not None:
        return _show(prove_file(arguments.file, jobs=arguments.jobs, **options), arguments.json)
    with progress():
        answer = prove(arguments.claim, **declared, **options)
    return _show([(None, answer)], arguments.json)


def _show(answers: Iterable[tuple[Any, Answer | InputError]], as_json: bool) -> int:
    counts: Counter[str] = Counter()
    for name, answer in answers:
        if isinstance(answer, InputError):
            print(f"error: {answer}", file=sys.stderr)
            fields = {"verdict": None, "evidence": None, "witness": None, "error": str(answer)}
        else:
            fields = answer.as_json()
        counts[fields["verdict"] or "not read"] += 1
        if as_json:
            print(json.dumps({"id": name, **fields}), flush=True)
        elif isinstance(answer, Answer):
            print(answer if name is None else f"{name}: {answer}", flush=True)
    if counts.total() > 1 and not as_json:
        print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 2 if counts["not read"] else exit_status(counts)


def _export(arguments: Namespace) -> int:
    if arguments.file is None:
        print(to_smtlib(read_claim(arguments.claim, **declarations(arguments))[0]), end="")
        return 0
    status = 0
    for name, entry in read_claims(arguments.file):
        try:
            if isinstance(entry, InputError):
                raise entry
            print(f"; {json.dumps(name)}\n{to_smtlib(entry.claim)}(reset)")
        except InputError as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            status = 2
    return status
