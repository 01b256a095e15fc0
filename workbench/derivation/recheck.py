"""Checking a report's manifest and certificates with the kernel alone. Nothing in the files is believed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from workbench.derivation.constants import Constants
from workbench.derivation.manifest import FORMAT, MANIFEST, digest, file_of, readable
from workbench.derivation.reading_back import refuse_disguises
from workbench.errors import InputError
from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import Rejected, check
from workbench.kernel.cofactors import consequence
from workbench.kernel.evaluation import standing
from workbench.kernel.ledger import Entry, audit, cited
from workbench.kernel.polynomials import Formula, Junction, join
from workbench.kernel.storage import load_terms
from workbench.kernel.terms import Claim, Term, all_of, opaque_names
from workbench.notation.format_1 import Migration
from workbench.notation.points import load_point, point_text
from workbench.notation.shapes import sizes_in

_STANDINGS = {"refuted": "false", "undefined": "undefined"}


@dataclass
class Recheck:
    checked: int = 0  # certificates that the kernel accepted, and witnesses and small ranges that it evaluated
    proved: list[str] = field(default_factory=list)  # by the kernel alone, from their citations
    refuted: list[str] = field(default_factory=list)  # or undefined
    open: list[str] = field(default_factory=list)  # of which the manifest claims neither
    unchecked: list[str] = field(default_factory=list)  # what is said to be proved without a certificate
    trusted: dict[str, str] = field(default_factory=dict)  # each citation's statement and source
    failures: list[str] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.failures)

    @property
    def status(self) -> int:
        return 1 if self.failures else 3 if self.unchecked else 0


def recheck(folder: str | PathLike[str]) -> Recheck:
    """Check that every obligation which `verify` wrote into the folder is met, and that they add up."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder}: no such folder")
    reader = _Reader(Path(folder))
    with reader.blaming(MANIFEST):
        manifest = reader.read(MANIFEST)
        if manifest.pop("sha256") != digest(manifest):
            raise ValueError("it has been altered since it was written")
        for take, summaries in ((reader.citation, manifest["citations"]), (reader.result, manifest["results"])):
            for summary in summaries:
                with reader.blaming(summary["id"]):
                    take(summary)
    return reader.found


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.found, self._folder = Recheck(), folder
        self._seen: set[str] = set()
        self._known: dict[str, Claim] = {}  # what later results may import
        self._cites: dict[str, set[str]] = {}
        self._doubted: set[str] = set()
        self._constants = Constants()

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            self.found.failures.append(f"{name}: {error}")
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
            self.found.failures.append(f"{name}: it is malformed ({type(error).__name__}: {error})")

    def read(self, name: str) -> Any:
        path = self._folder / name
        if ".." in path.relative_to(self._folder).parts or not path.is_file():
            raise ValueError(f"{name} is missing")
        try:
            data = json.loads(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"{name} is damaged: {error}") from error
        if data["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"{name} has format {data['format']!r}, and this version reads formats up to {FORMAT}")
        return data

    def citation(self, summary: Any) -> None:
        id, (claim, _, identities) = summary["id"], self._open(summary)
        if identities is not None:
            raise ValueError("a citation is about numbers")
        self._known[id], self._cites[id] = cited(claim), {id}
        self._constants.add_citation(id, claim, summary.get("constants", ()))
        text = summary["claim"]
        if summary["assume"]:
            text += f" for {', '.join(summary['assume'])}"
        if constants := self._constants.of(id):
            text += f", with {', '.join(constants)} constant"
        self.found.trusted[id] = f"{text} [{summary['source']}]"

    def result(self, summary: Any) -> None:
        id, verdict, (claim, ledger, identities) = summary["id"], summary["verdict"], self._open(summary)
        if identities is not None and verdict not in ("tested", "unknown"):
            if (verdict, summary["erratum"], summary["uses"], summary["cites"]) != ("proved", False, [], []):
                raise ValueError("the manifest misstates the standing of an identity between matrices")
            _check_identities(claim, identities)
            self.found.checked += len(identities)
            self.found.proved.append(id)
        elif verdict in _STANDINGS:
            point = load_point(summary["witness"], claim.variables)
            if point is None or standing(claim, point) != _STANDINGS[verdict]:
                raise ValueError(f"it is not {verdict} at its witness")
            self.found.checked += 1
            self.found.refuted.append(id)
            if chosen := {name: point[name] for name in opaque_names(claim) if point.get(name)}:
                self.found.trusted[id] = f"at its witness, {point_text(chosen)}"
        elif summary["erratum"]:
            raise ValueError("it is an erratum without a witness")
        elif verdict == "proved":
            self._proof(summary, claim, ledger)
        else:
            self.found.open.append(id)

    def _proof(self, summary: Any, claim: Claim, rows: list[tuple[Entry, Any]]) -> None:
        id, ledger = summary["id"], [entry for entry, _ in rows]
        uses = {entry.source for entry in ledger if entry.rule == "import"}
        if missing := sorted(uses - self._known.keys()):
            raise ValueError(f"it uses {missing[0]}, which is not established")
        owed, bare = audit(claim, ledger, self._known), 0
        self._constants.add_result(id, claim, summary.get("constants", ()), ledger)
        if list(self._constants.of(id)) != summary.get("constants", []):
            raise ValueError("the manifest misstates its constants")
        for position, owing in owed.items():
            row = rows[position][1]
            if "certificate" not in row and row["evidence"] in ("solver", "enumeration"):
                is_checked = row["evidence"] == "enumeration" and _revisited(owing)
                bare, self.found.checked = bare + (not is_checked), self.found.checked + is_checked
                continue
            try:
                check(owing, row.get("certificate"))
            except Rejected as error:
                raise ValueError(f"entry {position}: {error}") from error
            self.found.checked += 1
        cites = set[str]().union(*(self._cites[used] for used in uses))
        if (uses, cites) != (set(summary["uses"]), set(summary["cites"])):
            raise ValueError("the manifest misstates what it uses or cites")
        if bare or uses & self._doubted:
            if summary["evidence"] == "certificate":
                raise ValueError("the manifest promises certificates, but some are lacking")
            cause = f"{bare} of its {len(owed)} obligations have" if bare else "a result that it uses has"
            self.found.unchecked.append(f"{id}: {cause} no certificate")
            self._doubted.add(id)
        else:
            self.found.proved.append(id)
        self._known[id], self._cites[id] = claim, cites

    def _open(self, summary: Any) -> tuple[Claim, list[tuple[Entry, Any]], Any]:
        """The claim and the ledger behind a summary in the manifest; in format 1, also a proof for all sizes."""
        if summary["id"] in self._seen:
            raise ValueError("it is listed twice")
        self._seen.add(summary["id"])
        record = self.read(name := file_of(summary["id"]))
        if digest(record) != summary["sha256"]:
            raise ValueError(f"{name} has been altered since it was written")
        terms = load_terms(record["terms"])
        claim = _claim(record["claim"], terms)
        identities = None
        if record["format"] == 1 and "shapes" in record:
            migrate = Migration.of(record["shapes"], terms)
            claim = Claim(tuple(map(migrate, claim.hypotheses)), migrate(claim.goal))
            identities = [(migrate(terms[row]), cofactors) for row, cofactors in record["identities"]]
        refuse_disguises(claim)
        if not _states(summary, readable(claim), loosely=identities is not None):
            raise ValueError(f"the manifest's statement is not the one in {name}")
        return claim, [(_entry(row, terms), row) for row in record["ledger"]], identities


def _revisited(claim: Claim) -> bool:
    from workbench.prover.confinement import revisited  # only here is there anything to search for: the bounds

    return revisited(claim)


def _states(summary: Any, texts: dict[str, Any], loosely: bool) -> bool:
    """For matrices, format 1 listed the variables of the whole proof, and not the sizes."""
    if loosely:
        shapes = texts["matrices"].items() <= summary["matrices"].items()
        definitions = sorted(summary["define"]) == sorted(texts["define"])
        return shapes and definitions and (summary["assume"], summary["claim"]) == (texts["assume"], texts["claim"])
    return all(summary.get(key) == texts.get(key) for key in (*texts, "sequence", "random"))


def _check_identities(claim: Claim, steps: list[tuple[Term, Any]]) -> None:
    """A proof for all sizes in format 1: each step follows from the hypotheses and the steps before it."""
    if not steps or steps[-1][0] is not claim.goal:
        raise ValueError("the last step is not the statement")
    for position, (formula, combinations) in enumerate(steps):
        consequence(formula, [*claim.hypotheses, *(earlier for earlier, _ in steps[:position])], combinations)
    # That shows it where it is defined, which has to be wherever its sizes are sizes.
    algebra = Algebra()
    sizes = (Term("defined", Term("identity", size)) for size in sizes_in(claim.goal))
    if not _follows(algebra.formula(Term("defined", claim.goal)), algebra.formula(all_of(*sizes))):
        raise ValueError("its statement is not defined at all sizes")


def _follows(formula: Formula, known: Formula) -> bool:
    """Whether it is put together from the parts of a conjunction."""
    if isinstance(formula, Junction):
        return (all if formula.kind == "and" else any)(_follows(part, known) for part in formula.parts)
    return join("and", (known, formula)) == known


def _claim(rows: list[int], terms: list[Term]) -> Claim:
    return Claim(tuple(terms[row] for row in rows[:-1]), terms[rows[-1]])


def _entry(row: Any, terms: list[Term]) -> Entry:
    given = tuple(terms[i] for i in row.get("terms", ()))
    return Entry(_claim(row["claim"], terms), row["rule"], tuple(row.get("draws_on", ())), given, row.get("source", ""))
