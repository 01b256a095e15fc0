"""workbench new NAME"""

import json
import shlex
from argparse import ArgumentParser, Namespace

from workbench.teaching.starting import new


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the paper's id; the file is NAME.py")


def run(arguments: Namespace) -> int:
    path = new(arguments.name).as_posix()
    advice = f"Wrote {path}. Check it with: workbench verify {shlex.quote(path)}"
    print(json.dumps({"path": path}) if arguments.json else advice)
    return 0
