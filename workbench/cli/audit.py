"""`workbench audit`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from workbench.audit.extract.sources import as_comment
from workbench.audit.findings import Audit, Finding
from workbench.audit.run import USUAL_TIMEOUT, audit_file
from workbench.cli.progress import progress
from workbench.errors import InputError

_WIDTH = 200  # of a side, in characters
_UNCONFIRMED = (
    "note: an unconfirmed link may still be wrong; --all lists them. To have one checked, declare what it needs\n"
    "      in a comment such as  {}"
)
_DIRECTIVES = "workbench: reals x, t; assume t >= 0"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a LaTeX, Markdown, Jupyter, PreTeXt or reStructuredText document")
    parser.add_argument("--preamble", metavar="FILE", help="a LaTeX file that defines the document's macros")
    parser.add_argument("--all", action="store_true", help="list every link, not only the wrong ones")
    parser.add_argument("--github", action="store_true", help="print annotations for GitHub Actions")
    parser.add_argument("--out", metavar="DIR", help="write an HTML report into this folder")
    parser.add_argument("--emit", metavar="PROOF.py", help="write the chains as a proof file")
    parser.add_argument(
        "--timeout", type=float, default=USUAL_TIMEOUT, metavar="S", help="for each attempt at a link (default: 2)"
    )


def run(arguments: Namespace) -> int:
    if arguments.json and arguments.github:
        raise InputError("--json and --github both print on standard output: choose one")
    with progress() as show:
        audit = audit_file(arguments.file, timeout=arguments.timeout, preamble=arguments.preamble, progress=show)
    for note in audit.notes:
        print(f"note: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(audit.as_json()))
    else:
        for line in (_annotations if arguments.github else _listing)(audit, arguments.all):
            print(line)
        print(audit.summary, flush=True)
        if audit.counts["unconfirmed"] and not (arguments.all or arguments.github):
            print(_UNCONFIRMED.format(as_comment(_DIRECTIVES, audit.path)), file=sys.stderr)
    if arguments.out:
        from workbench.audit.explain.page import write_report

        print(f"report: {write_report(audit, arguments.out)}", file=sys.stderr)
    if arguments.emit:
        from workbench.audit.explain.proof_file import write_proof

        print(f"proof file: {write_proof(audit, arguments.emit)}", file=sys.stderr)
    return audit.status


def _shown(audit: Audit, everything: bool) -> Iterator[Finding]:
    """Two wrong links that point at one slip are shown as one."""
    return (
        link for link in audit.links if (everything or link.status == "wrong" or link.is_warning) and not link.repeats
    )


def _message(link: Finding) -> list[str]:
    left, right = (side if len(side) <= _WIDTH else side[:_WIDTH] + "..." for side in (link.left, link.right))
    lines = [link.reason, f"  {left}", f"{link.relation} {right}", *link.details()]
    return ["".join(c if c.isprintable() else "?" for c in line) for line in lines]


def _listing(audit: Audit, everything: bool) -> Iterator[str]:
    for link in _shown(audit, everything):
        reason, *lines = _message(link)
        cell = f" (cell {link.cell})" if link.cell else ""
        yield f"{link.file}:{link.line}: {'warning' if link.is_warning else link.status}: {reason}{cell}"
        yield from (f"    {line}" for line in lines)


def _annotations(audit: Audit, everything: bool) -> Iterator[str]:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%\r\n" + special else c for c in text)

    for link in _shown(audit, everything):
        level, message = "error" if link.status == "wrong" else "notice", escaped("\n".join(_message(link)))
        file = escaped(link.file.as_posix(), ":,")
        yield f"::{level} file={file},line={link.line},title={link.status} link::{message}"
