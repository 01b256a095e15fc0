"""A step's certificates as mathematics."""

from collections.abc import Iterator, Sequence
from itertools import count as counter

from workbench.derivation.findings import Check
from workbench.kernel.terms import COMPARISONS, Term, subterms, unfold
from workbench.prover.differences import difference
from workbench.prover.identities import Identity
from workbench.prover.writing import sum_of
from workbench.report.analysis import by_analysis
from workbench.report.index_reasons import in_indices
from workbench.report.parts import Paragraph
from workbench.report.prose import Text, clauses, glyphs, latex, series

MOST_SHOWN = 3  # identities of each kind for one step; the rest are in its certificate
LONGEST = 120  # symbols in an identity that is still worth reading


def argument(checks: Sequence[Check], formula: Term) -> list[Paragraph]:
    """Why a step's formula holds."""
    if last := next((x for x in reversed(checks) if x.certificate and x.certificate.get("in indices")), None):
        return [in_indices(last.certificate or {}, last.claim)]
    if any(check.claim.has_matrices for check in checks):
        return []  # its identities are about entries and atoms that the page does not show
    certificates = [check.certificate for check in checks if check.certificate]
    if paragraphs := list(by_analysis(certificates, formula)):
        return [*_induction(checks), *paragraphs]
    return _by_algebra(checks, formula)


def _induction(checks: Sequence[Check]) -> Iterator[Paragraph]:
    if any(check.certificate and check.certificate.get("induction") for check in checks):
        yield Paragraph("The certificate argues by induction, from a least counterexample.")


def _by_algebra(checks: Sequence[Check], formula: Term) -> list[Paragraph]:
    """From the identities that SymPy confirmed."""
    found = {identity: check.claim for check in checks for identity in check.identities}
    closings = [identity for identity in found if identity.facts]
    names = _Names([term for check in checks for term in (*check.claim.hypotheses, check.claim.goal)])
    single = len(closings) == 1 and found[closings[0]].goal is formula
    if single and (direct := difference(found[closings[0]], closings[0])) and _size(direct.equation) <= LONGEST:
        several = direct.equation.args[1].op == "+"
        sign = "No term on the right is negative" if several else "The right side is not negative"
        since = (", since ", series(map(names.shorten, direct.reasons))) if direct.reasons else ()
        equation = Paragraph("The difference of the two sides is given by", names.shorten(direct.equation))
        return [equation, Paragraph((sign, since, ".")), *names.explained()]
    expansions = _expansions([identity for identity in found if not identity.facts], formula)
    return [*expansions, *_induction(checks), *_cases(closings, names), *names.explained()]


class _Names:
    """Letters for the floors and piecewise terms that would otherwise swamp an identity."""

    def __init__(self, context: Sequence[Term]) -> None:
        self._context = context
        self._named: dict[Term, Term] = {}
        self._new: dict[Term, Term] = {}

    def shorten(self, term: Term) -> Term:
        if term.op not in ("if", "floor") or term.boolean:
            return Term(term.op, *map(self.shorten, term.args), value=term.value) if term.args else term
        if term not in self._named:
            self._named[term] = self._name(term)
        return self._named[term]

    def _name(self, term: Term) -> Term:
        """The author's own name for it, or else a letter that is free."""
        parts = list(subterms(*self._context))
        for call in (part for part in parts if part.op == "call"):
            body = call
            while body.op == "call" and body.value.body:
                body = unfold(body, body.value.body)
            if body is term:
                return call
        taken = {part.value.name if part.op == "call" else part.value for part in (*parts, *self._new)}
        letters = (f"{letter}_{n}" if n else letter for n in counter() for letter in "uvwpq")
        letter = Term("real", value=next(name for name in letters if name not in taken))
        self._new[letter] = term
        return letter

    def explained(self) -> list[Paragraph]:
        equations = [Term("=", letter, term) for letter, term in self._new.items()]
        return [Paragraph(("Here ", series(equations), "."))] if equations else []


def _size(*terms: Term) -> int:
    """Roughly, in symbols, once floors and piecewise terms have names. It stops counting past LONGEST."""
    size, pending = 0, list(terms)
    while pending and size <= LONGEST:
        term = pending.pop()
        size += 1 if term.op != "if" else 8
        pending += term.args if term.op not in ("if", "floor", "call") else ()
    return size


def _expansions(identities: Sequence[Identity], formula: Term) -> Iterator[Paragraph]:
    comparisons = [term for term in subterms(formula) if term.op in COMPARISONS]
    exact = {(x.left, x.right) for x in identities if x.left is not x.right}
    expanded = {x.left: x.right for x in identities if x.left.op == "+"}
    residuals, differences = [], []
    for left, right in (comparison.args for comparison in comparisons):
        gap = Term("+", left, Term("neg", right))
        if (left, right) in exact:
            residuals.append(Term("=", gap, sum_of([])))
        elif (poly := expanded.get(gap)) and _size(poly) <= LONGEST and _is_simpler(poly, gap):
            differences.append(Term("=", gap, poly))
    if residuals:
        yield _displayed("Written out, the two sides are the same. SymPy expands the residual to 0:", residuals)
    if differences:
        yield _displayed("SymPy expands the difference of the two sides:", differences)


def _is_simpler(poly: Term, gap: Term) -> bool:
    return not any(term.op == "if" for term in subterms(poly)) and glyphs(latex(poly)) + 2 < glyphs(latex(gap))


def _displayed(text: Text, formulas: Sequence[Term]) -> Paragraph:
    return Paragraph(text, formulas[0]) if len(formulas) == 1 else Paragraph(text, items=tuple(formulas[:MOST_SHOWN]))


def _cases(closings: Sequence[Identity], names: _Names) -> Iterator[Paragraph]:
    """Most cases end in two opposite bounds on one quantity. Those with more to them are the ones to show."""
    readable = [x for x in closings if _size(x.left, x.right, *x.cases) <= LONGEST]
    shown = [identity for identity in readable if not _is_plain(identity)][:MOST_SHOWN] or readable[:1]
    if len(closings) > 1:
        opening = f"A counterexample would lie in one of {len(closings):,} cases, and an identity rules out each."
        yield Paragraph(opening + " For instance:" * (0 < len(shown) < len(closings)))
    elif closings and not shown:
        yield Paragraph("One identity rules out a counterexample. It is too long to print, and is in the certificate.")
    for left, right, cases, facts in shown:
        opening_words = ("If ", clauses(map(names.shorten, cases)), ", a") if cases else "A"
        if right.op == "neg" and all(term.op in ("neg", "num", "/") for term in subterms(right)):
            clash: Text = "make every term on the left at least 0, which is absurd:"
        else:
            clash = ("have ", series(map(names.shorten, facts)), ", against the identity")
        yield Paragraph((opening_words, " counterexample would ", clash), names.shorten(Term("=", left, right)))


def _is_plain(identity: Identity) -> bool:
    return len(identity.facts) <= 2 and len(identity.left.args) <= 2
