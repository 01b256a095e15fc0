"""Matrices as format 1 stored them: real variables with a table of shapes, and operations as calls named "#..."."""

from collections.abc import Iterable, Sequence

from workbench.kernel.terms import Term, everything
from workbench.notation import definitions
from workbench.notation.overloading import BARE_O, applied, block

_RENAMED = {"T": "transpose", "I": "identity", "O": "zeros"}


class Migration(definitions.Rereading):
    """Called with a stored term, it gives the term of today's language."""

    @classmethod
    def of(cls, shapes: Iterable[Sequence[int]], terms: Sequence[Term]) -> "Migration":
        """Each shape is the positions of a variable, its height and its width among the terms."""
        return cls({terms[x]: Term("matrix", terms[m], terms[n], value=terms[x].value) for x, m, n in shapes})

    def call(self, term: Term) -> Term:
        name, parameters, body, domain, shown = term.value
        if name.startswith("#"):
            return self._operation(name[1:], term.args)
        arguments = [*map(self, term.args)]
        if body is None or not (any(x.has_matrices for x in arguments) or any(map(_is_operation, everything(term)))):
            return Term("call", *arguments, value=term.value)
        values = dict(zip(parameters, arguments, strict=True))
        stand_ins = {p: definitions.stand_in(p.value, values[p]) for p in parameters[:shown]}
        inside = Migration(values | stand_ins)
        definition, hidden = definitions.closed(name, [*stand_ins.values()], inside(body), inside(domain))
        return Term("call", *arguments[:shown], *hidden, value=definition)

    def _operation(self, name: str, args: tuple[Term, ...]) -> Term:
        if name == "block":
            return block([[*map(self, row.args)] for row in args])
        if name == "entry":
            indices = [self(index) for index in args[1:] if not _is_operation(index, "#:")]
            op = "entry" if indices[1:] else "column" if _is_operation(args[1], "#:") else "row"
            return applied(op, self(args[0]), *indices)
        if name == "grad":
            function, x = map(self, args)
            return applied("grad", x, x, function)
        return applied(_RENAMED.get(name, name), *map(self, args)) if args else BARE_O


def _is_operation(term: Term, start: str = "#") -> bool:
    return bool(term.op == "call" and term.value.name.startswith(start))
