"""The names that a parser may use."""

from collections.abc import Mapping

from workbench.kernel.terms import Definition, Term, variable
from workbench.notation import names
from workbench.notation.errors import NotationError

# Random variables share one distribution, and E binds the outcome that they are all drawn at.
DISTRIBUTION, OUTCOME = Term("distribution", value="Pr"), Term("outcome", value="an outcome")


class Vocabulary:
    """Variables and definitions by name. If `implicit`, it grows by a real variable for each new name."""

    def __init__(self, implicit: bool) -> None:
        self.implicit = implicit
        self.matrices = self.random = False  # whether formulas may speak of such
        self.meanings: dict[str, Term | Definition] = {}
        self.assumptions: dict[Term, tuple[Term, ...]] = {}  # of the variables that were declared as SymPy's symbols
        self._by_spelling: dict[str, str] = {}
        self._inferred: dict[str, tuple[str | None, int]] = {}  # where each was first written

    def copy(self) -> "Vocabulary":
        other = Vocabulary(self.implicit)
        other.meanings, other._by_spelling = dict(self.meanings), dict(self._by_spelling)
        other._inferred, other.matrices, other.random = dict(self._inferred), self.matrices, self.random
        other.assumptions = dict(self.assumptions)
        return other

    def add(self, name: str, meaning: Term | Definition) -> None:
        self.meanings[name] = meaning
        if isinstance(meaning, Term):
            self.matrices |= meaning.op == "matrix"
            self.random |= meaning.op == "random"
        self._by_spelling.setdefault(names.spelled(name), name)
        self._inferred.pop(name, None)

    def infer(self, name: str, source: str | None = None, offset: int = 0, integer: bool = False) -> Term:
        term = variable(name, integer)
        self.add(name, term)
        self._inferred[name] = source, offset
        return term

    def _key(self, name: str) -> str:
        """`λ` and `lambda` stand for each other, unless both are declared."""
        return name if name in self.meanings else self._by_spelling.get(names.spelled(name), name)

    def find(self, name: str) -> Term | Definition | None:
        return self.meanings.get(self._key(name))

    def is_declared(self, name: str) -> bool:
        return self._key(name) in self.meanings and self._key(name) not in self._inferred

    def variable(self, name: str) -> Term:
        if not isinstance(meaning := self.find(name), Term):
            raise NotationError(f"'{name}' is not a declared variable")
        return meaning

    def hidden_arguments(self, definition: Definition) -> list[Term]:
        """The variables that the definition takes from its surroundings."""
        hidden = definition.parameters[definition.shown :]
        return [p if p in (DISTRIBUTION, OUTCOME) else self.variable(p.value) for p in hidden]

    @property
    def variables(self) -> Mapping[str, Term]:
        return {name: meaning for name, meaning in self.meanings.items() if isinstance(meaning, Term)}

    def refuse_lookalikes(self) -> None:
        """An undeclared `xy` or `x2` beside `x` and `y` is more likely a slip than a variable."""
        for name, place in self._inferred.items():
            if reading := names.other_reading(name, self.meanings):
                raise NotationError(f"'{name}' is ambiguous: write {reading}, or declare the variables", *place)
