"""workbench verify [PATH or ID ...]"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import strftime
from typing import TYPE_CHECKING, Any

from workbench.cli.progress import progress
from workbench.errors import InputError
from workbench.export import paths
from workbench.phrases import count

if TYPE_CHECKING:
    from workbench.derivation.findings import Findings, Result, Step
    from workbench.kernel.terms import Term


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "targets", nargs="*", metavar="PATH or ID", help="proof files, folders or results (default: the bundled proofs)"
    )
    add("--out", default="reports", metavar="DIR", help="where the report and certificates go (default: reports)")
    add(
        "--format",
        default="html,md",
        help="some of html, md, tex, sympy and lean, with commas between them (default: html,md)",
    )
    add("--templates", metavar="DIR", help="a folder of templates that replace the report's own")
    add("--grid", type=int, metavar="N", help="check each step on the integers -N..N (default: 12)")
    add("--jobs", type=int, metavar="N", help="how many cores to use (default: all)")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--watch", action="store_true", help="check again whenever a proof file is saved, until Ctrl-C")


def run(arguments: Namespace) -> int:
    return _watch(arguments) if arguments.watch else _once(arguments)


def _watch(arguments: Namespace) -> int:
    from workbench.derivation.watching import watch

    with suppress(KeyboardInterrupt):
        for changed in watch(*arguments.targets, templates=arguments.templates):
            if changed:
                print(f"\n{strftime('%H:%M:%S')}  {', '.join(file.name for file in changed)} changed", file=sys.stderr)
            try:
                _once(arguments)
            except (InputError, OSError) as error:
                print(f"error: {error}", file=sys.stderr)
            sys.stdout.flush()
            print("Watching for changes. Ctrl-C ends it.", file=sys.stderr)
    return 0


def _once(arguments: Namespace) -> int:
    from workbench.report.verifying import verify

    formats = arguments.format.lower().replace(",", " ").split()
    with progress() as show:
        findings = verify(
            *arguments.targets,
            out=arguments.out,
            formats=formats,
            templates=arguments.templates,
            grid=arguments.grid,
            cache=not arguments.no_cache,
            jobs=arguments.jobs,
            progress=show,
        )
    if arguments.json:
        print(json.dumps(_json(findings)))
    else:
        print(
            *_summary(findings), *_exports(findings, formats, Path(arguments.out)), f"Report: {arguments.out}", sep="\n"
        )
    return findings.status


def _exports(findings: Findings, formats: Iterable[str], out: Path) -> Iterator[str]:
    for format in (format for format in paths.SYSTEMS if format in formats):
        written = sum((out / paths.path(format, id)).exists() for id in findings.results)
        listing = out / paths.listing(format)
        left_out = listing.read_text("utf-8").splitlines() if listing.exists() else []
        yield f"{paths.SYSTEMS[format].name}: {count(written, 'file')} in {out / format}"
        yield from (f"    {line}" for line in left_out)


def _json(findings: Findings) -> dict[str, Any]:
    from workbench.derivation.findings import flatten
    from workbench.notation import to_text
    from workbench.notation.points import dump_point

    def fields(found: Result | Step, names: str, variables: Iterable[Term]) -> dict[str, Any]:
        names += " verdict evidence grid_points grid_skipped skip_reason notes place"
        return {name: getattr(found, name) for name in names.split()} | {
            "witness": dump_point(found.witness, variables)
        }

    results = [
        fields(result, "id erratum kind repair uses cites sizes constants", result.claim.variables)
        | {"example": dump_point(result.example, result.claim.variables)}
        | {
            "steps": [
                fields(step, "label kind", result.claim.variables) | {"unmet": step.unmet and to_text(step.unmet)}
                for step in flatten(result.steps)
                if step.kind != "chain" or step.label
            ]
        }
        for result in findings.results.values()
    ]
    citations = [{"id": c.id, "source": c.source, "constants": c.constants} for c in findings.citations.values()]
    return {"results": results, "citations": citations}


def _summary(findings: Findings) -> Iterator[str]:
    results, citations = findings.results.values(), findings.citations
    width = max(len(result.id) for result in results)
    for result in results:
        unrefereed = sum(citations[id].ours for id in result.cites)
        caveat = f" (rests on {count(unrefereed, 'unrefereed reading')})" if unrefereed else ""
        yield f"{result.verdict:9}  {result.id:{width}}  {_brief(result)}{caveat}".rstrip()
        yield from (f"    {line}" for line in _details(result))
    counts = Counter(_nouns(r) if r.erratum and not r.status else (r.verdict, r.verdict) for r in results)
    yield ", ".join(count(n, *nouns) for nouns, n in counts.items())


def _nouns(erratum: Result) -> tuple[str, str]:
    """What one of its kind is called, and several. In a terminal, "error" would seem to be said of the run."""
    from workbench.report.summary import kind_of

    kind = kind_of(erratum)
    return ("erratum", "errata") if erratum.kind == "error" else (kind.one, kind.many)


def _brief(result: Result) -> str:
    from workbench.derivation.findings import flatten
    from workbench.notation.points import point_text
    from workbench.report.proofs import points

    if result.witness is not None:
        point = point_text(result.witness)
        return f"{_nouns(result)[0]}, at {point}" if result.erratum else f"at {point}"
    if result.verdict == "tested" and result.sizes:
        return f"only at {result.sizes}"
    steps = sum(step.kind != "chain" for step in flatten(result.steps))
    parts = [
        count(steps, "step") if steps else "",
        points(result, result) if result.grid_points else "",
        count(len(result.cites), "citation") if result.cites else "",
    ]
    skipped = f"{result.grid_skipped:,} grid points skipped" if result.grid_skipped else ""
    return ", ".join(filter(None, [result.evidence, *parts, skipped]))


def _details(result: Result) -> Iterator[str]:
    from workbench.derivation.findings import FAILURES, flatten
    from workbench.derivation.judging import blame, complaint
    from workbench.notation import to_text
    from workbench.notation.points import point_text
    from workbench.report.values import value

    said_below = set(blame(result.steps))
    yield from (note for note in result.notes if note not in said_below)
    steps = [step for step in flatten(result.steps) if step.kind != "chain"]
    failed = [step for step in steps if step.verdict in FAILURES]
    left_open = [step for step in steps if step.verdict == "unknown" or (step.verdict == "tested" and not result.sizes)]
    for step in failed or left_open[:3]:
        formulas = "" if step.unmet else f": {', '.join(map(to_text, step.terms))}"
        yield f"{step.place}: {step.name} {complaint(step)}{formulas}"
        if step.witness is not None:
            values = (
                value(step.terms[0], step.witness)
                if step.kind in ("fact", "link", "conclusion") and step.verdict == "refuted"
                else None
            )
            yield f"    at {point_text(step.witness)}" + (f", where it reads {to_text(values)}" if values else "")
        yield from (f"    {note}" for note in step.notes)
    for step in steps:
        if step.unreached and result.verdict != "vacuous":
            yield f"{step.place}: no grid point reaches the case {to_text(step.terms[0])}"
