"""Writing down what was proved, for `recheck` and for whoever wants to check it some other way.

manifest.json states each citation and result for a reader, each result after those that it uses. For each there is a
file under certificates/ with the statement as terms and, if it is proved, its ledger and certificates.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from workbench.kernel.storage import Table
from workbench.kernel.terms import TRUE, Claim, Definition, Term, subterms
from workbench.notation import to_text
from workbench.notation.points import dump_point

if TYPE_CHECKING:
    from workbench.derivation.findings import Citation
    from workbench.derivation.judging import Judged

FORMAT = 2
MANIFEST = "manifest.json"


def file_of(id: str) -> str:
    return f"certificates/{id}.json"


def digest(data: Any) -> str:
    """Of JSON data, not of its bytes, so that a checkout may change the line endings."""
    return sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def readable(claim: Claim) -> dict[str, Any]:
    """All that a claim says, as text."""
    definitions = dict.fromkeys(map(definition_text, definitions_in(*claim.hypotheses, claim.goal)))
    variables = claim.variables
    sequences = [f"{x.value}({', '.join(_indices(x))})" for x in variables if x.op == "sequence"]
    return {
        "int": [x.value for x in variables if x.op == "int"],
        "real": [x.value for x in variables if x.op == "real"],
        "matrices": {x.value: " × ".join(map(to_text, x.args)) for x in variables if x.op == "matrix"},
        **_if_any(sequence=sequences, random=[x.value for x in variables if x.op == "random"]),
        "define": list(definitions),
        "assume": [to_text(hypothesis) for hypothesis in claim.hypotheses],
        "claim": to_text(claim.goal),
    }


def _indices(sequence: Term) -> list[str]:
    return ["i", "j", "k"][:n] if (n := int(sequence.args[0].value)) <= 3 else [f"i_{k + 1}" for k in range(n)]


def definitions_in(*terms: Term) -> Iterator[Definition]:
    """Each comes after those that it draws on."""
    for definition in dict.fromkeys(term.value for term in subterms(*terms) if term.op == "call"):
        yield from definitions_in(definition.body or TRUE, definition.domain)
        yield definition


def definition_text(definition: Definition) -> str:
    name, parameters, body, domain, shown = definition
    written = ", ".join(p.value for p in (parameters[:shown] if body else parameters))
    head = name + (written and f"({written})")
    return (f"{head} = {to_text(body)}" if body else f"opaque {head}") + (
        domain is not TRUE
    ) * f" for {to_text(domain)}"


def write(citations: Iterable[Citation], judged: Iterable[Judged]) -> dict[str, bytes]:
    """The files, by their paths within the report."""
    files: dict[str, bytes] = {}

    def filed(id: str, claim: Claim, proof: Judged | None = None) -> dict[str, Any]:
        record = _record(claim, proof)
        files[file_of(id)] = _lines(record)
        return {**readable(claim), "sha256": digest(record)}

    manifest: dict[str, Any] = {"format": FORMAT, "citations": [], "results": []}
    for c in citations:
        heading = {"id": c.id, "source": c.source} | _if_any(constants=c.constants)
        manifest["citations"].append(heading | filed(c.id, Claim(c.hypotheses, c.statement)))
    for proof in judged:
        r = proof.result
        summary: dict[str, Any] = {"id": r.id, "verdict": r.verdict, "evidence": r.evidence, "erratum": r.erratum}
        summary |= {"witness": dump_point(r.witness, r.claim.variables), "uses": r.uses, "cites": r.cites}
        summary |= _if_any(kind=r.kind, constants=r.constants)
        manifest["results"].append(summary | filed(r.id, r.claim, proof))
    text = json.dumps(manifest | {"sha256": digest(manifest)}, indent=1, ensure_ascii=False)
    return files | {MANIFEST: f"{text}\n".encode()}


def _if_any(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _record(claim: Claim, proof: Judged | None) -> dict[str, Any]:
    table = Table()

    def rows(claim: Claim) -> list[int]:
        """The hypotheses, then the goal."""
        return [table.add(term) for term in (*claim.hypotheses, claim.goal)]

    statement, ledger = rows(claim), []
    for position, entry in enumerate(proof.ledger if proof else ()):
        row: dict[str, Any] = {"rule": entry.rule, "claim": rows(entry.claim), "draws_on": entry.draws_on}
        row |= {"terms": [table.add(term) for term in entry.terms], "source": entry.source}
        if proof and (check := proof.checks.get(position)):
            row |= {"evidence": check.evidence, "certificate": check.certificate}
        ledger.append(_if_any(**row))
    return {"format": FORMAT, "claim": statement, "terms": table.rows, "ledger": ledger}


def _lines(record: dict[str, Any]) -> bytes:
    """Compact JSON with a line for each entry of the ledger, which keeps diffs small."""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    entries = ",\n".join(map(encode, record["ledger"]))
    return f"{encode(record | {'ledger': []}).removesuffix(']}')}\n{entries}]}}\n".encode()
