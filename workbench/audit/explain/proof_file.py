"""An audit's chains as a proof file to carry on from."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.audit.findings import Audit, Finding
from workbench.audit.interpret.terms import counters, opaque
from workbench.files import publish
from workbench.kernel.domains import definedness
from workbench.kernel.terms import TRUE, Term, subterms, variable
from workbench.notation import to_text
from workbench.notation.names import spelled
from workbench.notation.tokens import is_name

_ORDERS = ({"=", "<", "<="}, {"=", ">", ">="}, {"iff", "implies"})


def write_proof(audit: Audit, path: str | os.PathLike[str]) -> Path:
    """A file of that name is replaced only if an audit wrote it, and nobody has edited it since."""
    path = Path(path)
    publish(path.parent, {path.name: proof_text(audit).encode()}, job=f"emit-{path.name}")
    return path


def proof_text(audit: Audit) -> str:
    names, blocks, taken = _Names(), list[str](), set[str]()
    for run in _runs(audit.links):
        name = f"line-{run[0].line}"
        while name in taken:
            name += "a"
        taken.add(name)
        blocks.append(_result(name, run, names))
    paper = re.sub("[^a-z0-9]+", "-", audit.path.stem.lower()).strip("-") or "paper"
    head = [
        "# Chains found by `workbench audit`. Add the hypotheses that are missing, then run `workbench verify`.",
        "",
    ]
    head += ["from workbench import Paper, step", "", f"paper = Paper({paper!r}, {audit.path.name!r})"]
    for (_, arity), name in names.given.items():
        if arity:
            head.append(f"paper.opaque({name + '(' + ', '.join(f'x_{k + 1}' for k in range(arity)) + ')'!r})")
    return "\n\n".join(["\n".join(head), *blocks]) + "\n"


def _runs(links: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Links that follow each other in one direction. A lone definition or condition is no chain."""
    runs, ending = list[list[Finding]](), dict[int | None, list[Finding]]()
    for count, link in enumerate(links):
        if link.term is None:
            continue
        run = ending.get(link.continues, [])
        ops = {x.term.op for x in (*run, link) if x.term}
        if not (run and run[-1].term and run[-1].term.args[1] is link.term.args[0] and any(ops <= x for x in _ORDERS)):
            runs.append(run := [])
        run.append(link)
        ending[count] = run
    return (run for run in runs if any(x.status != "unconfirmed" for x in run) or (run[1:] and run[0].displayed))


def _result(name: str, run: list[Finding], names: "_Names") -> str:
    links = [link.term for link in run if link.term]
    given = list(dict.fromkeys(term for link in run for term in link.given))
    sides = [links[0].args[0], *(link.args[1] for link in links)]
    given += [Term("defined", side) for side in sides if side.free and definedness(side) is not TRUE]
    ops = {link.op for link in links}
    op = next((op for op in ("<", ">", "<=", ">=", "implies") if op in ops), links[0].op)
    whole = counters(*links, *given)
    free = [v for v in subterms(*links, *given) if any(v in term.free for term in (*links, *given))]
    options = [repr(name), repr(names.text(Term(op, sides[0], sides[-1])))]
    for sort, integer in (("integers", True), ("reals", False)):
        if chosen := dict.fromkeys(names.of(v.value, 0) for v in free if (v.value in whole) == integer):
            options.append(f"{sort}={', '.join(chosen)!r}")
    options += [f"assume={[names.text(term) for term in given]!r}"] * bool(given)
    lines = ["with paper.result(", *(f"    {option}," for option in options), ") as proof:", "    proof.chain("]
    lines.append(f"        {names.text(sides[0])!r},")
    for link, term in zip(run, links, strict=True):
        text = f"{term.op} {names.text(term.args[1])}"
        lines.append(f"        step({text!r}),  # line {link.line}: {link.status}")
    return "\n".join([*lines, "    )"])


class _Names:
    """A name in the notation for each of the document's, which may be `x_{n+1}`, or a function and a variable too."""

    def __init__(self) -> None:
        self.given: dict[tuple[str, int], str] = {}
        self._taken: set[str] = set()

    def of(self, name: str, arity: int) -> str:
        if (name, arity) not in self.given:
            plain = ("" if arity else "_").join(
                re.findall(r"[^\W_]+", name.replace("+", "p").replace("-", "m"))
            ) + "'" * name.count("'")
            plain = plain if is_name(plain) else "v"
            while spelled(plain) in self._taken:
                plain += "'"
            self._taken.add(spelled(plain))
            self.given[name, arity] = plain
        return self.given[name, arity]

    def text(self, term: Term) -> str:
        return to_text(self._renamed(term))

    def _renamed(self, term: Term) -> Term:
        if term.op in ("int", "real"):
            return variable(self.of(term.value, 0), term.op == "int")
        args = [self._renamed(arg) for arg in term.args]
        value = opaque(self.of(term.value.name, len(args)), len(args)) if term.op == "call" else term.value
        return Term(term.op, *args, value=value)
