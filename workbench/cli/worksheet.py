"""workbench worksheet [PATH] ID [--blank 2,3]"""

import json
import sys
from argparse import ArgumentParser, Namespace

from workbench.cli.progress import progress
from workbench.teaching.worksheets import worksheet


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="PATH or ID", help="a result, after its proof file if it is yours")
    add("--blank", action="append", metavar="2,3", help="lines, as explain numbers them (default: every other link)")
    add("--hints", action="store_true", help="keep the author's sentence beside each blank")
    add("--out", default="worksheet", metavar="DIR", help="where the sheets go (default: worksheet)")


def run(arguments: Namespace) -> int:
    blank = arguments.blank and ",".join(arguments.blank)
    with progress() as show:
        sheet = worksheet(*arguments.targets, blank=blank, hints=arguments.hints, out=arguments.out, progress=show)
    if arguments.json:
        print(json.dumps({"id": sheet.id, "out": str(sheet.folder), "blanks": sheet.lines, "notes": sheet.notes}))
        return 0
    print(sheet)
    print(f"Hand out {sheet.folder / 'student'}. Keep {sheet.folder / 'teacher'}, which has the solutions.")
    for note in sheet.notes:
        print(f"warning: {note}", file=sys.stderr)
    return 0
