"""From links to findings. Identities are confirmed first; what is left is the context in which the rest is judged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import monotonic

from workbench.audit import wording
from workbench.audit.context import Context, Equation, cited
from workbench.audit.findings import Finding
from workbench.audit.identities import ask_prover, expands_alike, is_transcendental, sympy_confirms
from workbench.audit.links import Document, Link
from workbench.audit.matrices import needs_commuting
from workbench.audit.slips import Inquiry, Record
from workbench.audit.values import always, trials
from workbench.errors import InternalError
from workbench.kernel.terms import Term, subterms
from workbench.notation import NotationError
from workbench.notation.latex_tokens import Lexeme

_BY_SYMPY = "on SymPy's word, and true at sample points"


class Judge:
    def __init__(self, document: Document, timeout: float) -> None:
        self.document, self.timeout = document, timeout
        self.record = Record(document, timeout)
        self.findings: dict[Link, Finding] = {}
        self._wasted = 0.0  # seconds

    def judge(self, progress: Callable[[str, int, int], None]) -> Iterator[Finding]:
        links, terms = self.document.links, self.record.terms
        for count, link in enumerate(links):
            progress("links read", count, len(links))
            if finding := _guarded(self._by_itself, link):
                self.findings[link] = finding
        self.record.confirmed |= {link for link, finding in self.findings.items() if finding.status == "confirmed"}
        rest = [link for link in links if link not in self.findings]
        context = Context([Equation(link, terms[link]) for link in rest if link.op == "="], self.timeout)
        for count, link in enumerate(rest):
            progress("links judged", len(links) - len(rest) + count, len(links))
            finding = _guarded(lambda link: self._in_context(link, context), link)
            role = "may be a definition or an equation, or" if link.op == "=" else "may be a condition, or"
            self.findings[link] = finding or Finding("unconfirmed", f"{role} need a hypothesis")
        indices = {link: count for count, link in enumerate(links)}
        for link in links:
            yield self._placed(link, indices[link.previous] if link.previous else None)

    def _placed(self, link: Link, continues: int | None) -> Finding:
        finding, given, declarations = self.findings[link], list[Term](), link.place.declarations
        if link.written and link in self.record.terms:
            named = (v for v in subterms(link.written) if v in link.written.free)
            given += [Term("=", v, declarations.expand(v)) for v in named if v.value in declarations.definitions]
            given += declarations.hypotheses(self.record.terms[link])
        return replace(
            finding,
            file=link.source.path,
            line=finding.line or link.line,
            left=_latex(link.sides[0]),
            relation=link.relation.symbol,
            right=_latex(link.sides[1]),
            displayed=link.place.formula.display,
            term=link.written,
            given=(*finding.given, *given),
            continues=continues,
        )

    def _by_itself(self, link: Link) -> Finding | None:
        if link.fault or not link.written:
            return Finding("skipped", link.fault or "")
        declarations = link.place.declarations
        term = self.record.terms[link] = declarations.expand(link.written)
        hypotheses = declarations.hypotheses(term)
        declared = bool(term.free) and all(v.value in declarations.numbers for v in term.free)
        if not (hypotheses or declared) or expands_alike(term) or is_transcendental(term):
            finding = self._identity(link, term)
            if finding and (finding.status == "confirmed" or not hypotheses):
                defined = any(v.value in declarations.definitions for v in link.written.free)
                return replace(finding, reason=finding.reason + ", with the comments' definitions" * defined)
        if hypotheses or declared:
            outcome = ask_prover(term, hypotheses, self.timeout)
            if outcome.verdict == "proved":
                return self._confirmed(link, term, "follows from the comments", outcome.evidence)
            if outcome.verdict == "refuted" and not is_transcendental(term):
                self.record.refuted[link] = outcome.witness or {}
            elif outcome.verdict == "vacuous":
                return Finding("unconfirmed", "has no value where the comments' hypotheses hold")
            elif finding := self._identity(link, term):
                return finding
        return None

    def _identity(self, link: Link, term: Term) -> Finding | None:
        """None unless it holds at every sample point."""
        if expands_alike(term) and any(trials(term, link.constants, each=1)):
            return self._confirmed(link, term, "both sides expand alike", "expansion")
        if not always(term, link.constants):
            return None
        # Links that are true but out of reach use up all their time, so a document gets only so much for them.
        start, patient = monotonic(), self._wasted < self.timeout * (1 + len(self.document.links) / 1000)
        finding = self._attempt(link, term, self.timeout if patient else self.timeout / 8)
        if not finding or finding.status != "confirmed":
            self._wasted += monotonic() - start
        return finding

    def _attempt(self, link: Link, term: Term, timeout: float) -> Finding | None:
        transcendental = is_transcendental(term)
        if transcendental and term.op == "=" and sympy_confirms(term, link.constants, timeout):
            return self._confirmed(link, term, _BY_SYMPY, "sympy")
        # What the prover can do with sums and with variable exponents, it does at once.
        hard = transcendental or any(x.op == "sum" or (x.op == "^" and x.args[1].free) for x in subterms(term))
        outcome = ask_prover(term, (), min(timeout, self.timeout / 4) if hard else timeout)
        if outcome.verdict == "proved":
            return self._confirmed(link, term, "proved", outcome.evidence)
        if outcome.verdict != "unknown" and not transcendental:
            return Finding("unconfirmed", "holds for most values, but not for all") if term.op == "=" else None
        if term.op == "=" and not transcendental and sympy_confirms(term, link.constants, timeout):
            return self._confirmed(link, term, _BY_SYMPY, "sympy")
        return Finding("unconfirmed", "true at all sample points, but not proved")

    def _confirmed(self, link: Link, term: Term, reason: str, evidence: str | None) -> Finding:
        declarations, kinds = link.place.declarations, self.document.kinds

        def may_be_matrix(name: str) -> bool:
            if name in declarations.numbers or name in declarations.sorts:
                return declarations.sorts.get(name) == "matrices"
            return kinds.may_be_matrix(name, link.place.count)

        dotted = any(token.text == "*" for tokens in link.tokens for token in tokens)
        if names := needs_commuting(term, may_be_matrix, dotted):
            return Finding("unconfirmed", f"holds for numbers, but {', '.join(names)} may be matrices")
        return Finding("confirmed", reason, evidence=evidence)

    def _in_context(self, link: Link, context: Context) -> Finding | None:
        stated, used = context.stated(link, self.record.terms[link])
        if used and link.relation.symbol != ":=" and not wording.defines(link.place.formula):
            finding = self._identity(link, stated)
            if finding and finding.status == "confirmed":
                self.record.confirmed.add(link)
                return replace(finding, reason=f"holds with {cited(used)}", given=tuple(x.term for x in used))
        finding = Inquiry(link, [], self.record, context).finding()
        return finding or (Inquiry(link, used, self.record, context).finding() if used else None)


def _guarded(step: Callable[[Link], Finding | None], link: Link) -> Finding | None:
    """A link that cannot be judged costs only itself."""
    try:
        return step(link)
    except NotationError as error:
        return Finding("skipped", error.cause)
    except RecursionError:
        return Finding("skipped", "the formula is nested too deeply")
    except (InternalError, ArithmeticError, LookupError, ValueError) as error:
        return Finding("skipped", f"internal error, please report it: {error!r}")


def _latex(lexemes: Sequence[Lexeme]) -> str:
    texts = [lexeme.text for lexeme in lexemes]
    pairs = zip(texts, [*texts[1:], ""], strict=False)
    return " ".join("".join(a + " " * (a[1:].isalpha() and b[:1].isalpha()) for a, b in pairs).split())
