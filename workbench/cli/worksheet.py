"""workbench worksheet [PATH] ID ... [--blank 2,3]"""

import json
import sys
from argparse import ArgumentParser, Namespace

from workbench.cli.progress import progress
from workbench.teaching.variants import read_ranges
from workbench.teaching.worksheets import USUAL_VARIANTS, worksheet


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="PATH or ID", help="results, after their proof file if it is yours")
    blank = "lines, as explain numbers them; 2..4 for a derivation in their place (default: every other link)"
    add("--blank", action="append", metavar="[ID=]2,3", help=blank)
    add("--derive", action="store_true", help="ask for each chain as a derivation from its first line to its last")
    add("--form", action="append", metavar="[ID=]FORM", help="of a last line: solved:x, factored, any and so on")
    add("--vary", action="append", default=[], metavar="a=1..5", help="give each student other values of a parameter")
    add("--variants", type=int, default=USUAL_VARIANTS, metavar="N", help="how many, with --vary (default: 30)")
    add("--seed", type=int, default=0, metavar="N", help="decides the variants (default: 0)")
    add("--hints", action="store_true", help="keep the author's sentence beside each blank")
    add("--out", default="worksheet", metavar="DIR", help="where the sheets go (default: worksheet)")


def run(arguments: Namespace) -> int:
    options = {
        name: getattr(arguments, name) for name in ("blank", "derive", "form", "variants", "seed", "hints", "out")
    }
    with progress() as show:
        sheet = worksheet(*arguments.targets, vary=read_ranges(arguments.vary), progress=show, **options)
    if arguments.json:
        about = {"id": sheet.id, "out": str(sheet.folder), "variants": sheet.variants}
        print(json.dumps(about | {"blanks": sheet.lines, "notes": sheet.notes}))
        return 0
    print(sheet)
    print(f"Hand out {sheet.folder / 'student'}. Keep {sheet.folder / 'teacher'}, which has the solutions.")
    print(f"To set it in the browser: workbench serve {sheet.folder}")
    for note in sheet.notes:
        print(f"warning: {note}", file=sys.stderr)
    return 0
