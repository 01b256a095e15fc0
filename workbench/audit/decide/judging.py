"""From links to findings. Identities are confirmed first; what is left is the context in which the rest is judged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from workbench.audit.context import prose
from workbench.audit.context.equations import NearbyEquations, StatedEquation, cited
from workbench.audit.decide.identities import Confirmer, has_open_constant, is_transcendental
from workbench.audit.decide.proofs import ask_prover, expands_alike
from workbench.audit.decide.samples import sample_at, usual_values
from workbench.audit.decide.slips import FirstPass, SlipSearch
from workbench.audit.findings import Finding
from workbench.audit.interpret.links import ChainLink, Document
from workbench.audit.interpret.terms import CIRCULAR, evident_constants, operators_in, with_constants
from workbench.errors import InternalError
from workbench.kernel.terms import Term, subterms
from workbench.notation import NotationError
from workbench.notation.latex_tokens import Lexeme


class LinkJudge:
    def __init__(self, document: Document, timeout: float) -> None:
        self.document, self.timeout = document, timeout
        self.known = FirstPass(document, timeout)
        self.findings: dict[ChainLink, Finding] = {}
        self.confirmer = Confirmer(document, timeout)

    def judge(self, progress: Callable[[str, int, int], None]) -> Iterator[Finding]:
        links, terms = self.document.links, self.known.terms
        for count, link in enumerate(links):
            progress("links read", count, len(links))
            if finding := _guarded(self._by_itself, link):
                self.findings[link] = finding
        self.known.confirmed |= {link for link, finding in self.findings.items() if finding.status == "confirmed"}
        rest = [link for link in links if link not in self.findings]
        context = NearbyEquations([StatedEquation(link, terms[link]) for link in rest if link.op == "="], self.timeout)
        for count, link in enumerate(rest):
            progress("links judged", len(links) - len(rest) + count, len(links))
            finding = _guarded(lambda link: self._in_context(link, context), link)
            role = "may be a definition or an equation, or" if link.op == "=" else "may be a condition, or"
            self.findings[link] = finding or Finding("unconfirmed", f"{role} need a hypothesis")
        indices = {link: count for count, link in enumerate(links)}
        for link in links:
            yield self._placed(link, indices[link.previous] if link.previous else None)

    def _placed(self, link: ChainLink, continues: int | None) -> Finding:
        finding, given, declarations = self.findings[link], list[Term](), link.place.declarations
        if link.written and link in self.known.terms:
            named = (v for v in subterms(link.written) if v in link.written.free)
            given += [Term("=", v, declarations.expand(v)) for v in named if v.value in declarations.definitions]
            given += declarations.hypotheses(self.known.terms[link])
        return replace(
            finding,
            file=link.source.path,
            line=finding.line or link.line,
            left=_latex(link.sides[0]),
            relation=link.relation.symbol,
            right=_latex(link.sides[1]),
            displayed=link.place.formula.display,
            term=link.written and with_constants(link.written, evident_constants(link.written, link.constants)),
            given=(*finding.given, *given),
            continues=continues,
        )

    def _by_itself(self, link: ChainLink) -> Finding | None:
        if link.fault or not link.written:
            return Finding("skipped", link.fault or "")
        declarations = link.place.declarations
        term = self.known.terms[link] = declarations.expand(link.written)
        hypotheses = declarations.hypotheses(term)
        is_declared = bool(hypotheses) or (bool(term.free) and all(x.value in declarations.numbers for x in term.free))
        # With declarations the prover goes first, unless expansion or SymPy is the likelier to succeed.
        if not is_declared or expands_alike(term) or is_transcendental(link, term):
            finding = self.confirmer.identity(link, term)
            if finding and (finding.status == "confirmed" or not hypotheses):
                uses_definitions = any(x.value in declarations.definitions for x in link.written.free)
                return replace(finding, reason=finding.reason + ", with the comments' definitions" * uses_definitions)
        return self._under_comments(link, term, hypotheses) if is_declared else None

    def _under_comments(self, link: ChainLink, term: Term, hypotheses: Sequence[Term]) -> Finding | None:
        outcome = ask_prover(term, hypotheses, link.constants, self.timeout)
        if outcome.verdict == "proved":
            return self.confirmer.confirmed(link, term, "follows from the comments", outcome.evidence)
        if outcome.verdict == "vacuous":
            return Finding("unconfirmed", "has no value where the comments' hypotheses hold")
        # No comment says which base a logarithm has, or whether angles are in degrees.
        has_other_readings = has_open_constant(link, term) or not operators_in(term).isdisjoint(("log", *CIRCULAR))
        if outcome.verdict == "refuted" and not has_other_readings:
            self.known.refuted[link] = sample_at(outcome.witness or {}, usual_values(link.constants))
            return None
        return self.confirmer.identity(link, term)

    def _in_context(self, link: ChainLink, context: NearbyEquations) -> Finding | None:
        stated, used = context.stated(link, self.known.terms[link])
        if used and link.relation.symbol != ":=" and not prose.defines(link.place.formula):
            finding = self.confirmer.identity(link, stated)
            if finding and finding.status == "confirmed":
                self.known.confirmed.add(link)
                return replace(finding, reason=f"holds with {cited(used)}", given=tuple(x.term for x in used))
        finding = SlipSearch(link, [], self.known, context).finding()
        return finding or (SlipSearch(link, used, self.known, context).finding() if used else None)


def _guarded(step: Callable[[ChainLink], Finding | None], link: ChainLink) -> Finding | None:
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
