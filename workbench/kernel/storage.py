"""Terms as JSON: a table whose rows refer to earlier rows, so that a shared subterm is written once."""

from fractions import Fraction
from typing import Any

from workbench.kernel.terms import Definition, Term

Row = list[Any]


class Table:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._index: dict[Term, int] = {}

    def add(self, term: Term) -> int:
        """The row that holds the term: [operator, argument rows], then the value if it has one."""
        if term not in self._index:
            row: Row = [term.op, [self.add(arg) for arg in term.args]]
            if term.op == "call":
                name, parameters, body, domain, shown = term.value
                row.append([name, [self.add(p) for p in parameters], body and self.add(body), self.add(domain), shown])
            elif term.value is not None:
                row.append(str(term.value))
            self._index[term] = len(self.rows)
            self.rows.append(row)
        return self._index[term]


def rational(text: str) -> Fraction:
    """Read `-3/4`. Fraction itself would also take `1e999999999`, and work it out."""
    return Fraction(*map(int, text.split("/")))


def load_terms(rows: list[Row]) -> list[Term]:
    terms: list[Term] = []
    for op, args, *rest in rows:
        value = rest[0] if rest else None
        if op == "num":
            value = rational(rest[0])
        elif op == "call":
            name, parameters, body, domain, shown = rest[0]
            formula = None if body is None else terms[body]
            value = Definition(name, tuple(terms[p] for p in parameters), formula, terms[domain], shown)
        terms.append(Term(op, *(terms[arg] for arg in args), value=value))
    return terms
