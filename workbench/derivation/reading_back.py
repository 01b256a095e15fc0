"""A reader of the manifest sees a claim as text, so that text has to read back as the claim that was certified."""

import re
from collections import Counter
from collections.abc import Sequence

from workbench.derivation.manifest import definition_text, definitions_in
from workbench.errors import InputError
from workbench.kernel.terms import TRUE, Claim, Definition, Term, subterms
from workbench.notation import Scope, to_text
from workbench.notation.limits import MAX_DIGITS, MAX_LENGTH, Gauge
from workbench.notation.text import as_written
from workbench.notation.tokens import is_name
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME, Vocabulary

_DISGUISE = "a name in its statement is no name, or has two meanings"
_UNWRITTEN = (DISTRIBUTION, OUTCOME)
_LONG_NUMBER = re.compile(rf"(?<![\d.])[\d.]{{{MAX_DIGITS}}}")


def refuse_disguises(claim: Claim) -> None:
    """Raises ValueError unless the claim and each of its definitions read back, under the names that are listed."""
    formulas = (*claim.hypotheses, claim.goal)
    for formula in formulas:
        Gauge().check(formula)  # shared subterms let a small file hold a text that is too long to print
    definitions = list(dict.fromkeys(definitions_in(*formulas)))
    # A definition is read anew for each shape of its arguments, but it has one text.
    _refuse_bad_names(list({definition_text(definition): definition.name for definition in definitions}.values()))
    sizes = (size for x in claim.variables if x.op == "matrix" for size in x.shape)
    _read_back((*formulas, *sizes), claim.variables)
    for definition in definitions:
        _read_back((definition.body or TRUE, definition.domain), definition.parameters)


def _refuse_bad_names(names: list[str]) -> None:
    for name, uses in Counter(names).items():
        if uses > 1 or not is_name(name):
            raise ValueError(f"{_DISGUISE}: {name!r}")


def _read_back(formulas: Sequence[Term], variables: Sequence[Term]) -> None:
    called = {term.value.name: term.value for term in subterms(*formulas) if term.op == "call"}.values()
    vocabulary = Vocabulary(implicit=False)
    vocabulary.random = DISTRIBUTION in variables
    vocabulary.matrices = any(formula.has_matrices for formula in formulas)
    meanings: list[tuple[str, Term | Definition]] = [(x.value, x) for x in variables if x not in _UNWRITTEN]
    meanings += [(definition.name, definition) for definition in called]
    _refuse_bad_names([name for name, _ in meanings])
    _refuse_bad_names([*{term.value for term in subterms(*formulas) if term.op == "int"}])  # the indices among them
    # `c[a := 1]` names a variable of c's formula, which need not be one of the claim's.
    hidden = {x.value: x for definition in called for x in definition.parameters[definition.shown :]}
    for name, meaning in (hidden | dict(meanings)).items():
        if meaning not in _UNWRITTEN:
            vocabulary.add(name, meaning)
    for formula in formulas:
        _read_back_term(formula, Scope.of(vocabulary))


def _read_back_term(term: Term, scope: Scope) -> None:
    if OUTCOME in term.free:  # the body of a definition that names a random quantity
        term = Term("Pr" if term.boolean else "E", OUTCOME, DISTRIBUTION, term)
    text = to_text(term)
    if not (term.operator.binds or term.op == "call" or term.has_matrices) and (
        len(text) > MAX_LENGTH or _LONG_NUMBER.search(text)
    ):
        # A program can build more than the parser takes at once. No name is bound here, so the parts will do.
        for part in term.args:
            _read_back_term(part, scope)
        return
    try:
        same = _as_printed(scope.parse(text)) is _as_printed(term)
    except InputError as error:
        raise ValueError(f"its statement cannot be read back: {error}") from error
    if not same:
        raise ValueError(f"'{text}' does not read back as what was certified: {_DISGUISE}")


def _as_printed(term: Term) -> Term:
    """Without the differences that text cannot show, such as that between the number -1 and the negation of 1."""
    term = as_written(term)
    return Term(term.op, *map(_as_printed, term.args), value=term.value)
