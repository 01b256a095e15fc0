"""A result's ledger as Lean theorems, one for each entry. In these, integers are whole numbers of the field."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from workbench.export.lean.certificates import Certificate, Laws
from workbench.export.lean.fragment import plain, true
from workbench.export.lean.names import FIELD, identifier, numbered, title_name
from workbench.export.lean.printing import Preamble, Quoter, Writer
from workbench.kernel.ledger import Entry, contribution, obligation
from workbench.kernel.terms import TRUE, Claim, Term, is_integer, substitute


class Proved(NamedTuple):
    id: str
    title: str
    ledger: Sequence[Entry]
    certificates: Mapping[int, Mapping[str, Any]]  # by position in the ledger
    labels: Mapping[int, str] = {}

    @property
    def claim(self) -> Claim:
        return self.ledger[-1].claim


class Importable(NamedTuple):
    """A theorem that can be imported. It takes its variables, that the integers are whole, and its hypotheses."""

    name: str
    variables: tuple[Term, ...]
    hypotheses: tuple[Term, ...]
    conclusion: Term


def stated(name: str, claim: Claim, conclusion: Term) -> Importable:
    hypotheses = dict.fromkeys(h for h in map(true, claim.hypotheses) if h is not TRUE)
    return Importable(name, claim.variables, tuple(hypotheses), conclusion)


def listed(variables: Iterable[Term], op: str) -> str:
    names = ", ".join(identifier(x.value) for x in variables if x.op == op)
    return f"[{names}]" if names else f"([] : List {FIELD})"


class _Theorem(NamedTuple):
    name: str
    hypotheses: tuple[Term, ...]


class LedgerWriter:
    def __init__(self, proved: Proved, sources: Mapping[str, Importable], preamble: Preamble, laws: Laws) -> None:
        self._proved, self._ledger, self._sources = proved, proved.ledger, sources
        self._preamble, self._laws = preamble, laws
        self._certificates = {
            i: Certificate(obligation(self._ledger[i], self._ledger), stored)
            for i, stored in proved.certificates.items()
        }
        # An import is in the variables of its source, unless it is used as it stands.
        cut_from = {i for entry in self._ledger if entry.rule != "instance" for i in entry.draws_on}
        self._own = [i for i, entry in enumerate(self._ledger) if entry.rule != "import" or i in cut_from]
        mentioned = [x for i in reversed(self._own) for x in self._ledger[i].claim.variables]
        mentioned += [x for certificate in self._certificates.values() for x in certificate.variables]
        self._variables = list(dict.fromkeys(mentioned))
        self._integers = [x for x in self._variables if x.op == "int"]
        reals = [x for x in self._variables if x.op != "int"]
        places = {x: f"(.{x.op} {i})" for sort in (self._integers, reals) for i, x in enumerate(sort)}
        self._writer, self._quoter = Writer(preamble, self._variables), Quoter(preamble, places)
        self._type = f"Variables {listed(self._variables, 'int')} {listed(self._variables, 'real')}"
        self.source = stated(f"Steps.{title_name(proved.id)}.holds cited", proved.claim, true(proved.claim.goal))
        self._names = {h: numbered("h", i) for i, h in enumerate(self.source.hypotheses, 1)}
        self._theorems: dict[int, _Theorem] = {}
        self._used: set[Term] = set()  # the hypotheses that the theorem being written has needed so far
        self._text: list[str] = []

    def text(self) -> str:
        for position in self._own:
            self._theorems[position] = self._entry(position)
        space, binders = f"Steps.{title_name(self._proved.id)}", self._writer.binders(self._variables, "{}")
        opening = f"namespace {space}\nsection\nvariable {binders} (variables : {self._type})\ninclude variables"
        return "\n\n".join([f"-- {self._proved.title}\n{opening}", *self._text, "end", self._whole(), f"end {space}"])

    def _whole(self) -> str:
        """The result in its own variables. One that only its steps have is given the value 0."""
        _, variables, hypotheses, conclusion = self.source
        integers = [x for x in variables if x.op == "int"]
        wholes = (f"whole{'.2' * integers.index(x)}.1" if x in variables else ".zero" for x in self._integers)
        binders = [self._writer.binders(variables), f"(whole : AllWhole {listed(variables, 'int')})"]
        head = _head("holds", [*binders, *map(self._binder, hypotheses)], self._writer.text(conclusion))
        spare = [f"let {identifier(x.value)} : {FIELD} := 0" for x in self._variables if x not in variables]
        last = self._applied(len(self._ledger) - 1, self._proved.claim.hypotheses)
        return _tactics(head, [*spare, self._have_variables(wholes), f"exact {last}"])

    def _have_variables(self, wholes: Iterable[str]) -> str:
        return f"have variables : {self._type} := ⟨{_tuple(wholes)}⟩"

    def _whole_proof(self, x: Term) -> str:
        return f"variables.whole{'.2' * self._integers.index(x)}.1"

    def _name(self, hypothesis: Term) -> str:
        return (
            "trivial" if hypothesis is TRUE else self._names.setdefault(hypothesis, numbered("h", len(self._names) + 1))
        )

    def _assumed(self, hypothesis: Term) -> str:
        self._used.add(hypothesis)
        return self._name(hypothesis)

    def _binder(self, hypothesis: Term) -> str:
        return f"({self._name(hypothesis)} : {self._writer.text(hypothesis)})"

    def _applied(self, position: int, hypotheses: Iterable[Term]) -> str:
        """An earlier theorem, given those of its hypotheses that hold here. It keeps the others."""
        name, needed = self._theorems[position]
        here = set(map(true, hypotheses))
        application = " ".join([name, *(self._assumed(h) if h in here else self._name(h) for h in needed)])
        kept = " ".join(self._name(h) for h in needed if h not in here)
        return f"fun {kept} => {application}" if kept else application

    def _state(self, name: str, goal: Term, proof: list[str], label: str | None = None) -> _Theorem:
        hypotheses = tuple(h for h in self._names if h in self._used)
        self._used = set()
        head = _head(name, map(self._binder, hypotheses), self._writer.text(true(goal)))
        self._text.append(f"-- ({label})\n" * bool(label) + _tactics(head, proof))
        return _Theorem(f"{name} cited variables", hypotheses)

    def _entry(self, position: int) -> _Theorem:
        entry, name = self._ledger[position], numbered("step", position)
        hypotheses, goal = entry.claim
        match entry.rule:
            case "obligation":
                return self._obligation(name, position)
            case "import":
                proof = self._instance(entry, self._sources[entry.source], {})
            case "instance":
                values = dict(zip(entry.terms[::2], entry.terms[1::2], strict=True))
                proof = self._instance(entry, self._sources[self._ledger[entry.draws_on[0]].source], values)
            case "induction":
                n, start = entry.terms
                proof = self._descent(entry.claim, self._theorems[entry.draws_on[0]], n, start, 1)
            case "cut" | "cases":
                proof = [*(f"have := {self._applied(i, hypotheses)}" for i in entry.draws_on), "by_logic"]
        return self._state(name, goal, proof)

    def _obligation(self, name: str, position: int) -> _Theorem:
        entry, certificate = self._ledger[position], self._certificates[position]
        label, goal = self._proved.labels.get(position), entry.claim.goal
        if certificate.descent:  # it is an induction on the claim as it was owed, so that is a theorem first
            owed = certificate.claim
            step = self._state(f"{name}.step", goal, [self._replay(certificate, [*map(true, owed.hypotheses)], {})])
            whole = self._state(f"{name}.whole", goal, self._descent(owed, step, *certificate.descent))
        proof, drawn = [], {}
        for i in entry.draws_on:
            earlier = self._ledger[i].claim
            fact, applied = (
                true(contribution(earlier, entry.claim.hypotheses)),
                self._applied(i, entry.claim.hypotheses),
            )
            drawn[fact] = numbered("f", i)
            if fact is true(earlier.goal):
                proof.append(f"have {drawn[fact]} := {applied}")
            else:
                proof.append(
                    f"have {drawn[fact]} : {self._writer.text(fact)} := by\n    have := {applied}\n    by_logic"
                )
        if certificate.descent:
            proof.append(" ".join(["exact", whole.name, *(drawn.get(h) or self._assumed(h) for h in whole.hypotheses)]))
        else:
            proof.append(self._replay(certificate, [*map(true, certificate.claim.hypotheses)], drawn))
        return self._state(name, goal, proof, label)

    def _replay(self, certificate: Certificate, hypotheses: Sequence[Term], drawn: Mapping[Term, str]) -> str:
        def given(i: int) -> str:
            return drawn.get(hypotheses[i]) or self._assumed(hypotheses[i])

        arguments = certificate.arguments(self._quoter, self._laws, given, self._assumed)
        setting = "variables (functions cited) floors (archimedean cited)"
        return f"exact Classical.byContradiction fun denial => replay {setting}\n{arguments}\n    (by decide +kernel)"

    def _instance(self, entry: Entry, source: Importable, values: Mapping[Term, Term]) -> list[str]:
        here = {h: self._assumed(h) for h in map(true, entry.claim.hypotheses)}
        given = {x: plain(value) for x, value in values.items()}
        wholes = (
            f"whole_of {here.get(plain(is_integer(values[x])), '(by by_logic)')}"
            if x in values
            else self._whole_proof(x)
            for x in source.variables
            if x.op == "int"
        )
        # Where a value may be undefined, the domains of the two statements agree only once they are written out.
        is_partial = any(plain(Term("defined", value)) is not TRUE for value in values.values())
        domains = ", ".join(self._preamble.domains)
        logic = f"(try simp only [{domains}] at *); by_logic" if is_partial and domains else "by_logic"
        arguments = [self._writer.argument(given.get(x, x)) for x in source.variables]
        arguments += [_tuple(wholes), *(here.get(substitute(h, given), f"(by {logic})") for h in source.hypotheses)]
        application = " ".join([source.name, *arguments])
        if substitute(source.conclusion, given) is true(entry.claim.goal):
            return [f"exact {application}"]
        return [f"have := {application}", logic]

    def _descent(self, claim: Claim, next: _Theorem, n: Term, start: Term, step: int) -> list[str]:
        self._preamble.classes.add("Archimedean")
        hypotheses = dict.fromkeys(h for h in map(true, claim.hypotheses) if h is not TRUE)
        names, variable = [*map(self._assumed, hypotheses)], identifier(n.value)
        motive = " → ".join(map(self._writer.premise, (*hypotheses, true(claim.goal))))
        first = self._writer.argument(plain(start))
        arguments = (self._name(h) if h in hypotheses else "(by by_logic)" for h in next.hypotheses)
        return [
            f"refine descend (fun {variable} : {FIELD} => {motive}) {first} (nat_lit {step}) (by decide) ?_"
            f" {variable} {self._whole_proof(n)} {' '.join(names)}",
            f"intro {variable} whole earlier {' '.join(names)}",
            self._have_variables("whole" if x is n else self._whole_proof(x) for x in self._integers),
            " ".join(["exact", next.name, *arguments]),
        ]


def _tuple(proofs: Iterable[str]) -> str:
    parts = list(proofs)
    return f"⟨{', '.join(parts)}, trivial⟩" if parts else "trivial"


def _head(name: str, binders: Iterable[str], conclusion: str) -> str:
    return " ".join(["theorem", name, *filter(None, binders)]) + f" :\n    {conclusion}"


def _tactics(head: str, proof: Iterable[str]) -> str:
    return "\n  ".join([f"{head} := by", *proof])
