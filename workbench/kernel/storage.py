"""Terms as JSON: a table whose rows refer to earlier rows, so that a shared subterm is written once."""

from typing import Any

from workbench.kernel.digits import rational, rational_text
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
                row.append(rational_text(term.value) if term.op == "num" else term.value)
            self._index[term] = len(self.rows)
            self.rows.append(row)
        return self._index[term]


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
