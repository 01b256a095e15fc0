"""workbench experiments [FOLDER] [--seeds N] [--out DIR]"""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from workbench.cli.notes import notes
from workbench.cli.progress import progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="FOLDER", help="of labelled data sets, or one such set (default: the digits)"
    )
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="runs of each method (default: %(default)s)")
    parser.add_argument("--out", default="experiments", metavar="DIR", help="for the report (default: %(default)s)")


def run(arguments: Namespace) -> int:
    from workbench.nmf.commands import run_experiments
    from workbench.nmf.formats import number, percent

    with notes(), progress() as show:
        studies, skipped = run_experiments(arguments.folder, seeds=arguments.seeds, out=arguments.out, progress=show)
    for reason in skipped:
        print(f"skipped: {reason}", file=sys.stderr)
    if arguments.json:
        print(json.dumps({"studies": [asdict(study) for study in studies], "skipped": skipped}))
        return 0
    for study in studies:
        print(f"{study.name}: {study.samples:,} samples by {study.features:,} features, {study.classes} classes")
        print(f"  {'':28} {'accuracy':>12} {'NMI':>6} {'objective':>10} {'seconds':>8}")
        for score in study.scores:
            if score.accuracy is None or score.spread is None or score.nmi is None:
                print(f"  {score.method:28} failed at {score.failure}")
                continue
            accuracy = f"{percent(score.accuracy)} ± {percent(score.spread)}"
            objective = "" if score.objective is None else number(score.objective)
            print(f"  {score.method:28} {accuracy:>12} {percent(score.nmi):>6} {objective:>10} {score.seconds:8.2f}")
        for test in study.bounds:
            stopped = sum(run.failure is not None for run in test.runs)
            ending = f"; {stopped} of {len(test.runs)} runs broke down" if stopped else ""
            largest, bound = number(test.largest), number(test.bound)
            print(f"  Theorem {test.theorem}: at most {largest}, against the bound {bound}{ending}")
    print(f"Wrote {Path(arguments.out) / 'index.html'}")
    return 0
