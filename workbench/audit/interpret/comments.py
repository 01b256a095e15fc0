"""What `workbench:` comments declare. Each holds from its place on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from workbench.audit.extract.macros import Macros
from workbench.audit.extract.scanning import Comment
from workbench.audit.interpret.parser import DeclaredNames, DefinedFunction, DocumentParser, Interpretation
from workbench.audit.interpret.terms import put_in
from workbench.errors import InputError
from workbench.kernel.terms import FALSE, Claim, Term, substitute, variable
from workbench.notation import NotationError
from workbench.notation.latex_tokens import lex, tokens_of
from workbench.notation.limits import Gauge
from workbench.prover import decide

_SORTS = {"integer": "integers", "int": "integers", "real": "reals", "matrix": "matrices", "function": "functions"}
_WORDS = "integers, reals, matrices, functions, define, assume, case, forget, reset or ignore"


@dataclass(frozen=True)
class Declarations:
    sorts: Mapping[str, str] = field(default_factory=dict)  # "integers", "reals" or "matrices"
    functions: Mapping[str, DefinedFunction | None] = field(default_factory=dict)
    definitions: Mapping[str, Term] = field(default_factory=dict)
    assumptions: tuple[Term, ...] = ()
    case: tuple[Term, ...] = ()
    lines: Mapping[Term, int] = field(default_factory=dict)  # of the comment that first stated each hypothesis

    def line_of(self, hypothesis: Term) -> int:
        """Of an expanded one."""
        return next(self.lines[h] for h in (*self.assumptions, *self.case) if self.expand(h) is hypothesis)

    @property
    def names(self) -> DeclaredNames:
        return DeclaredNames({name for name, sort in self.sorts.items() if sort == "integers"}, self.functions)

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(name for name, sort in self.sorts.items() if sort != "matrices").union(self.definitions)

    def expand(self, term: Term) -> Term:
        """With the definitions written out, and each variable of the sort that it now has."""
        gauge = Gauge()
        while name := next((v for v in term.free if v.value in self.definitions), None):
            term = gauge.check(put_in(term, name, self.definitions[name.value]))
        return substitute(term, {v: variable(v.value, self.sorts.get(v.value) == "integers") for v in term.free})

    def hypotheses(self, term: Term) -> tuple[Term, ...]:
        """Those that bear on an expanded term, however indirectly."""
        every, reached = [self.expand(h) for h in (*self.assumptions, *self.case)], set(term.free)
        for _ in every:
            reached.update(*(h.free for h in every if h.free & reached))
        return tuple(h for h in every if h.free & reached or not h.free)

    def after(self, comment: Comment, macros: Macros, timeout: float) -> "Declarations":
        result = self
        try:
            for word, rest in directives(comment):
                result = result._obey(word, rest, macros)
            hypotheses = tuple(map(result.expand, (*result.assumptions, *result.case)))
            if hypotheses and decide(Claim(hypotheses, FALSE), timeout).verdict == "proved":
                raise NotationError("the hypotheses now contradict each other, so that every link would follow")
        except NotationError as error:
            raise InputError(f"{comment.source.path}:{comment.source.line(comment.start)}: {error.cause}") from None
        line = comment.source.line(comment.start)
        return replace(result, lines={h: self.lines.get(h, line) for h in (*result.assumptions, *result.case)})

    def _obey(self, word: str, rest: str, macros: Macros) -> "Declarations":
        lexemes = [lexeme for lexeme in macros.expand(lex(rest)) if lexeme.text != "$"]
        if word == "ignore":  # the rest may say why
            return self
        parser = DocumentParser(tokens_of(rest, lexemes), self.names, Interpretation(self.numbers))
        match _SORTS.get(word, word):
            case "integers" | "reals" | "matrices" as sort:
                return replace(self, sorts={**self.sorts, **{parser.new_name().text: sort for _ in _items(parser)}})
            case "functions":
                declared = {parser.new_name().text: None for _ in _items(parser)}
                return replace(self, functions={**self.functions, **declared})
            case "define":
                result = self
                for _ in _items(parser):
                    result = result._define(parser)
                return result
            case "assume":
                return replace(
                    self, assumptions=(*self.assumptions, *(parser.term(boolean=True) for _ in _items(parser)))
                )
            case "case":
                return replace(self, case=tuple(parser.term(boolean=True) for _ in _items(parser)))
            case "forget":
                return self._without({parser.new_name().text for _ in _items(parser)})
            case "reset":
                parser.expect("")
                return Declarations()
        raise NotationError(f"'{word}' is no directive: write {_WORDS}")

    def _define(self, parser: DocumentParser) -> "Declarations":
        name, parameters = parser.new_name().text, dict[str, Term]()
        if parser.accept("("):
            while not parameters or parser.accept(","):
                written = parser.new_name().text
                parameters[written] = variable(f"{written} {len(parameters)}", integer=False)
            parser.expect(")")
        if not parser.accept(":="):
            parser.expect("=")
        parser.bound = parameters
        body = parser.term(boolean=False)
        parser.bound = {}
        if parameters:
            result = replace(
                self, functions={**self.functions, name: DefinedFunction(tuple(parameters.values()), body)}
            )
        else:
            others = replace(self, definitions={k: x for k, x in self.definitions.items() if k != name})
            if any(v.value == name for v in others.expand(body).free):
                raise NotationError(f"'{name}' is used in its own definition")
            result = replace(self, definitions={**self.definitions, name: body})
        parser.declared, parser.reading = result.names, Interpretation(result.numbers)
        return result

    def _without(self, names: set[str]) -> "Declarations":
        def kept(hypotheses: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(h for h in hypotheses if names.isdisjoint(v.value for v in h.free))

        return Declarations(
            {k: x for k, x in self.sorts.items() if k not in names},
            {k: x for k, x in self.functions.items() if k not in names},
            {k: x for k, x in self.definitions.items() if k not in names},
            kept(self.assumptions),
            kept(self.case),
        )


def directives(comment: Comment) -> Iterator[tuple[str, str]]:
    """Each directive's word, and what follows it."""
    for directive in comment.text.replace(r"\;", " ").split(";"):
        if words := directive.split(maxsplit=1):
            yield words[0].lower().rstrip(":"), "".join(words[1:])


def _items(parser: DocumentParser) -> Iterator[None]:
    """Stops before each item of a list with commas, for the caller to read it."""
    while parser.next.kind != "end":
        yield
        if not parser.accept(","):
            parser.expect("")
