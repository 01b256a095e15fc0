"""workbench explain [PATH] ID [--at M=5,N=4]"""

import json
from argparse import ArgumentParser, Namespace

from workbench.cli.progress import progress
from workbench.teaching.explaining import explain


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="+", metavar="PATH or ID", help="a result, after its proof file if it is yours"
    )
    parser.add_argument(
        "--at", action="append", metavar="M=5,N=4", help="take the cases that apply there, and show each line's value"
    )


def run(arguments: Namespace) -> int:
    with progress() as show:
        explanation = explain(*arguments.targets, at=arguments.at and ",".join(arguments.at), progress=show)
    print(json.dumps(explanation.as_json()) if arguments.json else explanation)
    return explanation.status
