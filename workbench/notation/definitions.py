"""Making definitions, and calling them. A definition is read anew for arguments of other sorts or shapes."""

from collections.abc import Callable, Mapping, Sequence

from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import TRUE, Definition, Term, renamed, substitute, subterms, variable
from workbench.notation.errors import NotationError
from workbench.notation.overloading import applied, block, written
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME


def stand_in(name: str, like: Term | None = None) -> Term:
    """A variable of the sort of `like`, under a name that no written one can clash with."""
    if like is not None and (like.sort == MATRIX or like.op == "matrix"):
        return Term("matrix", *like.shape, value=f"{name} ")
    return variable(f"{name} ", integer=False)


def written_name(x: Term) -> str:
    return str(x.value).partition(" ")[0]


def closed(
    name: str,
    stand_ins: Sequence[Term],
    body: Term | None,
    domain: Term,
    arguments: Sequence[Term] = (),
    unused: Callable[[str, set[str]], str] | None = None,
) -> tuple[Definition, list[Term]]:
    """The definition, and the variables that it takes from its surroundings: `arguments`, and all that it mentions.

    `unused` turns a parameter's name into one that is not among those given.
    """
    parts = [*arguments, body or TRUE, domain, *stand_ins]
    free = frozenset[Term]().union(*(part.free for part in parts)) - set(stand_ins)
    hidden = [x for x in subterms(*parts) if x in free]
    parameters = {x: variable(x.value, integer=False) for x in hidden if x.op == "int"}
    for x in hidden:  # a size comes before its matrix
        parameters[x] = substitute(x, parameters)
    taken = {x.value for x in hidden}
    for x in stand_ins:
        own = (unused or _primed)(written_name(x), taken)
        parameters[x] = Term(x.op, *(substitute(size, parameters) for size in x.args), value=own)
        taken.add(own)
    body, domain = body and substitute(body, parameters), substitute(domain, parameters)
    return Definition(name, tuple(parameters[x] for x in (*stand_ins, *hidden)), body, domain, len(stand_ins)), hidden


def _primed(name: str, taken: set[str]) -> str:
    return _primed(name + "'", taken) if name in taken else name


def call(definition: Definition, arguments: Sequence[Term]) -> Term:
    """The arguments include the hidden ones."""
    name, parameters, body, domain, shown = definition
    values = dict(zip(parameters, arguments, strict=True))
    for parameter in parameters[:shown]:
        if OUTCOME in values[parameter].free and _is_averaged(parameter, definition):
            cause = (
                f"'{name}' takes an expectation of {parameter.value}, which would be one value of the random variable"
            )
            raise NotationError(f"{cause}: write the expectation out")
    if all(_takes(parameter, values) for parameter in parameters):
        return Term("call", *arguments, value=definition)
    if body is None:
        raise NotationError(f"'{name}' is a function of numbers, not of matrices")
    if any(not x.operator.variable or written_name(x) != written_name(p) for p, x in [*values.items()][shown:]):
        raise NotationError(f"'{name}' cannot be given matrices of other shapes and [... := ...] at once")
    stand_ins = {p: stand_in(p.value, values[p]) for p in parameters[:shown]}
    reread = Rereading(values | stand_ins)
    other, hidden = closed(name, [*stand_ins.values()], reread(body), reread(domain))
    return Term("call", *arguments[:shown], *hidden, value=other)


def _is_averaged(parameter: Term, definition: Definition) -> bool:
    """Whether it stands under an expectation, or goes into a definition that has one."""
    parts = subterms(definition.body or TRUE, definition.domain)
    return any(DISTRIBUTION in part.args and parameter in part.free for part in parts)


def _takes(parameter: Term, values: Mapping[Term, Term]) -> bool:
    if parameter.op != "matrix":
        return values[parameter].sort == parameter.sort
    return values[parameter].shape == tuple(substitute(size, values) for size in parameter.shape)


class Rereading:
    """A term as it would have been read with these values in the place of its variables, whatever their sorts."""

    def __init__(self, values: Mapping[Term, Term]) -> None:
        self._values, self._done = values, dict(values)

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._reread(term)
        return self._done[term]

    def apply(self, op: str, *args: Term) -> Term:
        return applied(op, *args)

    def call(self, term: Term) -> Term:
        return call(term.value, [*map(self, term.args)])

    def _reread(self, term: Term) -> Term:
        op, args = written(term)
        if term.op == "call":
            return self.call(term)
        if term.op == "num" or term.operator.variable:
            return Term(term.op, *map(self, term.args), value=term.value)
        if op == "above":
            return block([[*map(self, line.args)] for line in args])
        if term.operator.binds:
            return self._binder(op, term)
        args = tuple(map(self, args))
        if op == "^" and args[0].sort == MATRIX and term.op == "^" and args[1].value == "T":
            return self.apply("transpose", args[0])  # as it would have been read, had the base been known for a matrix
        return self.apply(op, *args)

    def _binder(self, op: str, term: Term) -> Term:
        bound, outside = term.args[0], [*map(self, term.outside)]
        inner = {x: self(x) for body in term.scope for x in body.free if x is not bound}
        if op in ("diff", "grad"):  # the variable is of the sort of its value
            like = stand_in("", outside[0])
            inner[bound] = renamed(Term(like.op, *like.args, value=bound.value), *inner.values())
        else:
            inner[bound] = renamed(bound, *inner.values())
        return self.apply(op, inner[bound], *outside, *map(type(self)(inner), term.scope))
