"""workbench recheck DIR"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder that `workbench verify` wrote")


def run(arguments: Namespace) -> int:
    from workbench.derivation.recheck import recheck

    found = recheck(arguments.folder)
    if arguments.json:
        print(json.dumps({"checked": found.checked, "failed": found.failed} | asdict(found)))
        return found.status
    sections = {
        "Proved by the kernel": found.proved,
        "False or undefined at their witnesses": found.refuted,
        "Neither proved nor refuted": found.open,
        "Taken on trust": [f"{id}: {text}" for id, text in found.trusted.items()],
        "Not checked by the kernel": found.unchecked,
        "Failed": found.failures,
    }
    for title, lines in sections.items():
        if lines:
            print(f"{title}:", *lines, sep="\n  ")
    print(f"{found.checked} certificates and witnesses checked, {found.failed} failed")
    return found.status
