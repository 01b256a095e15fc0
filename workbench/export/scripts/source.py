"""Terms as Python source that builds them in SymPy, with the author's names and order."""

import keyword
import re
import sys
import unicodedata
from collections.abc import Iterable

from workbench.export.errors import NotExported
from workbench.kernel.terms import Definition, Term, spelled_out, unfold
from workbench.notation.spellings import BY_OPERATOR
from workbench.notation.text import sign_of
from workbench.prover.writing import product_of

_ATOM, _POWER, _PRODUCT, _SUM, _RELATION = range(5, 0, -1)
_CLASSES = {"=": "Eq", "!=": "Ne", "and": "And", "or": "Or", "not": "Not", "implies": "Implies", "iff": "Equivalent"}
_IMPORTED = {*_CLASSES.values(), "ITE", "Integer", "Rational", "symbols", *(row.sympy for row in BY_OPERATOR.values())}
_RESERVED = {"check", "Walk", "definition", "over", "range", "print", "sympy", *keyword.kwlist, *_IMPORTED} - {"E"}


class PythonWriter:
    """Writes the formulas of one script, and notes the names that they need."""

    def __init__(self) -> None:
        self.imports = {"symbols"}
        self.variables: dict[str, bool] = {}  # whether each is an integer
        self.definitions: list[Definition] = []  # each after those that it calls
        self._names: dict[str | Definition, str] = {}
        self._parameters: dict[str, str] = {}

    def name(self, named: str | Definition) -> str:
        if named not in self._names:
            taken = {unicodedata.normalize("NFKC", name) for name in self._names.values()}
            self._names[named] = _identifier(named if isinstance(named, str) else named.name, taken)
        return self._names[named]

    def declare(self, variables: Iterable[Term]) -> None:
        for x in variables:
            if x.op not in ("int", "real"):
                raise NotExported("it has variables that are no numbers")
            self.variables.setdefault(x.value, x.op == "int")
            self.name(x.value)

    def text(self, term: Term) -> str:
        return self._write(term)[0]

    def declaration(self, definition: Definition) -> str:
        assert definition.body
        outside, own = self._parameters, dict[str, str]()
        hidden = {self.name(x.value) for x in definition.parameters[definition.shown :]}
        for x in definition.parameters[: definition.shown]:
            own[x.value] = _identifier(x.value, {*hidden, *own.values(), *self._called_names(definition.body)})
        self._parameters = own
        body = self._number(definition.body, 0) if not definition.shown else self.text(definition.body)
        self._parameters = outside
        if not definition.shown:
            return f"{self.name(definition)} = {body}"
        return f"@definition\ndef {self.name(definition)}({', '.join(own.values())}):\n    return {body}"

    def _called_names(self, term: Term) -> set[str]:
        own = {self.name(term.value)} if term.op == "call" else set()
        return own.union(*map(self._called_names, term.args))

    def _within(self, term: Term, least: int) -> str:
        text, precedence = self._write(term)
        return text if precedence >= least else f"({text})"

    def _number(self, term: Term, least: int) -> str:
        """One of SymPy's, where Python's own could turn into a float."""
        return self._applied("Integer", [self.text(term)])[0] if _is_python(term) else self._within(term, least)

    def _applied(self, function: str, arguments: Iterable[str]) -> tuple[str, int]:
        self.imports.add(function)
        return f"{function}({', '.join(arguments)})", _ATOM

    def _write(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if term.has_matrices:
            raise NotExported("it has matrices")
        match op:
            case "num" if term.value < 0 or term.value.denominator > 1:
                return self._write(product_of(term.value, []))
            case "num" if term.value >= 10**sys.int_info.default_max_str_digits:
                raise NotExported("it has a number that is too long for Python to read")
            case "num":
                return str(term.value), _ATOM
            case "int" | "real" if term.value in self._parameters:
                return self._parameters[term.value], _ATOM
            case "int" | "real":
                self.declare([term])
                return self.name(term.value), _ATOM
            case "+":
                signed = (("-", arg.args[0]) if arg.op == "neg" else ("+", arg) for arg in args[1:])
                rest = (f"{sign} {self._within(arg, _PRODUCT)}" for sign, arg in signed)
                return " ".join([self._within(args[0], _SUM), *rest]), _SUM
            case "*":
                return "*".join(
                    [self._within(args[0], _PRODUCT), *(self._within(x, _POWER) for x in args[1:])]
                ), _PRODUCT
            case "neg":
                return f"-{self._within(args[0], _PRODUCT)}", _PRODUCT
            case "/" if _is_python(args[0]) and _is_python(args[1]):
                return self._applied("Rational", map(self.text, args))
            case "/":
                return f"{self._within(args[0], _PRODUCT)}/{self._within(args[1], _POWER)}", _PRODUCT
            case "^":
                return f"{self._number(args[0], _ATOM)}**{self._within(args[1], _ATOM)}", _POWER
            case "<" | "<=" | ">" | ">=":
                return f"{self._within(args[0], _SUM)} {op} {self._within(args[1], _SUM)}", _RELATION
            case "even" | "odd":
                return self._applied("Eq", [self._applied("Mod", [self.text(args[0]), "2"])[0], str(int(op == "odd"))])
            case "if" if not term.boolean:
                return self._applied("Piecewise", self._pieces(term))
            case "sum" | "prod":
                self.imports.add(kind := str(BY_OPERATOR[op].sympy))
                return f"over({', '.join([kind, *map(self.text, args)])})", _ATOM
            case "call":
                return self._call(term)
        return self._function(term)

    def _function(self, term: Term) -> tuple[str, int]:
        row = BY_OPERATOR.get(term.op)
        name = "ITE" if term.op == "if" else _CLASSES.get(term.op) or (row and not term.operator.binds and row.sympy)
        if name and row and not row.arity[1] and not term.args:
            return f"sympy.{name}", _ATOM
        if name:
            return self._applied(name, map(self.text, term.args))
        if longer := spelled_out(term):
            return self._write(longer)
        raise NotExported(f"it has '{sign_of(term)}'")

    def _pieces(self, term: Term) -> list[str]:
        if term.op != "if":
            return [f"({self.text(term)}, True)"]
        test, then, otherwise = term.args
        return [f"({self.text(then)}, {self.text(test)})", *self._pieces(otherwise)]

    def _call(self, call: Term) -> tuple[str, int]:
        definition, shown = call.value, call.value.shown
        hidden = call.args[shown:]
        pairs = zip(hidden, definition.parameters[shown:], strict=True)
        if any(x.value != parameter.value or x.value in self._parameters for x, parameter in pairs):
            return self._write(unfold(call, definition.body))  # its unwritten variables have been given other values
        if definition not in self.definitions:
            self.declare(hidden)
            self.declaration(definition)
            self.definitions.append(definition)
        arguments = f"({', '.join(map(self.text, call.args[:shown]))})" if shown else ""
        return self.name(definition) + arguments, _ATOM


def _is_python(term: Term) -> bool:
    """Whether its source is an `int`."""
    if term.op == "num":
        return bool(term.value.denominator == 1)
    return term.op in ("+", "*", "neg") and all(map(_is_python, term.args))


def _identifier(name: str, taken: set[str]) -> str:
    """Python takes ℓ and l for one name."""
    name = re.sub(r"\W", "_", name.replace("'", "_prime"))
    name = name if name.isidentifier() else "x"
    while not {name, unicodedata.normalize("NFKC", name)}.isdisjoint(taken | _RESERVED):
        name += "_"
    return name
