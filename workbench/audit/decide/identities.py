"""Confirming a link: by expansion, by the prover, or on SymPy's word."""

from time import monotonic

from workbench.audit.decide.other_sorts import doubt
from workbench.audit.decide.proofs import ask_prover, expands_alike, keeps_every_point
from workbench.audit.decide.samples import always, small_counterexample, trials, usual_values
from workbench.audit.extract.pieces import ARROWS
from workbench.audit.findings import Finding
from workbench.audit.interpret.links import ChainLink, Document
from workbench.audit.interpret.terms import evident_constants, is_special_function
from workbench.kernel.terms import Term, subterms


def has_open_constant(link: ChainLink, term: Term) -> bool:
    """Whether the prover takes an e or a π in it for any number, so that its counterexample may be none."""
    open_constants = set(link.constants) - evident_constants(term, link.constants)
    return any(x.value in open_constants for x in term.free)


def is_transcendental(link: ChainLink, term: Term) -> bool:
    return any(map(is_special_function, subterms(term))) or any(x.value in link.constants for x in term.free)


def _names_a_formula(link: ChainLink, term: Term) -> bool:
    """Most links are like y = x + 1, which is no identity since only one side has y."""
    sides = (term.args, term.args[::-1]) if term.op == "=" else ()
    return any(x.operator.variable and x.value not in link.constants and x not in other.free for x, other in sides)


class Confirmer:
    """Every finding that is `confirmed` comes from its method of that name."""

    def __init__(self, document: Document, timeout: float) -> None:
        self.document, self.timeout = document, timeout
        # Links that are true but out of reach use up all their time, so a document gets only so much for them.
        self._patience = timeout * (1 + len(document.links) / 1000)

    def identity(self, link: ChainLink, term: Term) -> Finding | None:
        """None unless it holds at every sample point."""
        if _names_a_formula(link, term):
            return None
        fixed = usual_values(link.constants)
        if expands_alike(term) and any(trials(term, fixed, each=1)):
            return self.confirmed(link, term, "both sides expand alike", "expansion")
        if not always(term, fixed):
            return None
        start = monotonic()
        finding = self._attempt(link, term, self.timeout if self._patience > 0 else self.timeout / 8)
        if not finding or finding.status != "confirmed":
            self._patience -= monotonic() - start
        return finding

    def _attempt(self, link: ChainLink, term: Term, timeout: float) -> Finding | None:
        is_for_sympy = is_transcendental(link, term)  # the prover knows few of their identities
        if is_for_sympy and (finding := self._by_sympy(link, term, timeout)):
            return finding
        # What the prover can do with sums and with variable exponents, it does at once; and with functions, sooner.
        is_hard = any(x.operator.unrolled or (x.op == "^" and x.args[1].free) for x in subterms(term))
        share = 1 / 10 if is_for_sympy else 1 / 4 if is_hard else 1
        outcome = ask_prover(term, (), link.constants, min(timeout, share * self.timeout))
        if outcome.verdict == "proved":
            return self.confirmed(link, term, "proved", outcome.evidence)
        if outcome.verdict != "unknown" and not has_open_constant(link, term):
            return Finding("unconfirmed", "holds for most values, but not for all") if term.op == "=" else None
        finding = None if is_for_sympy else self._by_sympy(link, term, timeout)
        return finding or Finding("unconfirmed", "true at all sample points, but not proved")

    def _by_sympy(self, link: ChainLink, term: Term, timeout: float) -> Finding | None:
        """SymPy's answers are for general values, and it does not say which are the exceptions."""
        if term.op != "=":
            return None
        from workbench.audit.decide.by_sympy import simplifies_to_zero

        if not simplifies_to_zero(term, link.constants, timeout):
            return None
        if (point := small_counterexample(term, usual_values(link.constants))) is not None:
            place = ", ".join(f"{name} = {x}" for name, x in point.items())
            return Finding("unconfirmed", f"holds for most values, but not at {place}")
        return self.confirmed(link, term, "on SymPy's word, and true at sample points", "sympy")

    def confirmed(self, link: ChainLink, term: Term, reason: str, evidence: str | None) -> Finding:
        """For a term that holds of real numbers wherever it has a value. That may not be all that the link says."""
        hypotheses = link.place.declarations.hypotheses(term)
        if term.op in ARROWS and not keeps_every_point(term, hypotheses, link.constants, self.timeout):
            return Finding("unconfirmed", "holds where both statements have a value, but one may have none")
        if why := doubt(link, term, evidence, self.document.sorts, self.timeout):
            return Finding("unconfirmed", why)
        return Finding("confirmed", reason, evidence=evidence)
