"""From links to findings. Identities are confirmed first; what is left is the context in which the rest is judged."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from workbench.audit import excuses, suspicion, wording
from workbench.audit.context import Context, Equation, difference, is_symbol, symbols
from workbench.audit.findings import Finding
from workbench.audit.identities import ask_prover, expands_alike, is_transcendental, sympy_confirms
from workbench.audit.links import Document, Link
from workbench.audit.matrices import needs_commuting
from workbench.audit.repairs import Mender, Repair
from workbench.audit.values import CONSTANTS, NoValue, Value, always, digits, holds, trials, value
from workbench.kernel.terms import Term, substitute, subterms
from workbench.notation import NotationError, number_text, to_text
from workbench.notation.latex_tokens import Lexeme

_MAY_BE_CONTEXT = "may be a definition or an equation, or need a hypothesis"


class Judge:
    def __init__(self, document: Document, timeout: float) -> None:
        self.document, self.timeout = document, timeout
        self.findings: dict[Link, Finding] = {}
        self.terms: dict[Link, Term] = {}  # with the declared definitions written out
        self.refuted: dict[Link, Mapping[str, Value]] = {}  # by the prover, under the declared hypotheses

    def judge(self, progress: Callable[[str, int, int], None]) -> Iterator[Finding]:
        links = self.document.links
        for count, link in enumerate(links):
            progress("links", count, 2 * len(links))
            if finding := self._guarded(self._by_itself, link):
                self.findings[link] = finding
        rest = [link for link in links if link not in self.findings]
        self.context = Context([Equation(x, self.terms[x]) for x in rest if x.op == "="], self.timeout)
        for count, link in enumerate(rest):
            progress("links", 2 * len(links) - len(rest) + count, 2 * len(links))
            self.findings[link] = self._guarded(self._in_context, link) or Finding("unconfirmed", _MAY_BE_CONTEXT)
        indices = {link: count for count, link in enumerate(links)}
        for link in links:
            finding = self.findings[link]
            yield replace(
                finding,
                file=link.source.path,
                line=finding.line or link.line,
                left=_latex(link.sides[0]),
                relation=link.relation.symbol,
                right=_latex(link.sides[1]),
                term=link.written,
                given=(*finding.given, *self._declared(link)),
                continues=indices[link.previous] if link.previous else None,
            )

    @staticmethod
    def _guarded(step: Callable[[Link], Finding | None], link: Link) -> Finding | None:
        try:
            return step(link)
        except NotationError as error:
            return Finding("skipped", error.cause)
        except RecursionError:
            return Finding("skipped", "the formula is nested too deeply")

    def _declared(self, link: Link) -> list[Term]:
        if link not in self.terms or not link.written:
            return []
        declarations = link.place.declarations
        defined = [Term("=", v, declarations.expand(v)) for v in subterms(link.written) if v in link.written.free]
        defined = [x for x in defined if x.args[0].value in declarations.definitions]
        return [*defined, *declarations.hypotheses(self.terms[link])]

    @staticmethod
    def _fixed(link: Link) -> dict[str, Value]:
        return {name: x for name, x in CONSTANTS.items() if name not in link.place.declarations.numbers}

    def _by_itself(self, link: Link) -> Finding | None:
        if link.fault or not link.written:
            return Finding("skipped", link.fault or "")
        declarations = link.place.declarations
        term = declarations.expand(link.written)
        hypotheses = declarations.hypotheses(term)
        self.terms[link] = term
        if finding := self._identity(link, term):
            if finding.status == "confirmed" or not hypotheses:
                return replace(
                    finding,
                    reason=finding.reason
                    + ", by the comments" * (term is not link.written and bool(_defined_in(link))),
                )
        if hypotheses or (term.free and all(v.value in declarations.numbers for v in term.free)):
            outcome = ask_prover(term, hypotheses, self.timeout)
            if outcome.verdict == "proved":
                return self._confirmed(link, term, "follows from the comments", outcome.evidence)
            if outcome.verdict == "refuted" and not is_transcendental(term):
                self.refuted[link] = outcome.witness or {}
            elif not is_transcendental(term):
                return Finding("unconfirmed", "the prover could not decide it under the comments' hypotheses")
        return finding

    def _identity(self, link: Link, term: Term) -> Finding | None:
        """None unless it holds at every sample point."""
        fixed = self._fixed(link)
        if expands_alike(term) and any(trials(term, fixed, each=1)):
            return self._confirmed(link, term, "both sides expand alike", "expansion")
        if not always(term, fixed):
            return None
        transcendental = is_transcendental(term)
        if transcendental and term.op == "=" and sympy_confirms(term, self.timeout):
            return self._confirmed(link, term, "on SymPy's word, and true at sample points", "sympy")
        outcome = ask_prover(term, (), self.timeout / (4 if transcendental else 1))
        if outcome.verdict == "proved":
            return self._confirmed(link, term, "proved", outcome.evidence)
        if outcome.verdict != "unknown" and not transcendental:
            return Finding("unconfirmed", "holds for most values, but not for all") if term.op == "=" else None
        if term.op == "=" and not transcendental and sympy_confirms(term, self.timeout):
            return self._confirmed(link, term, "on SymPy's word, and true at sample points", "sympy")
        return Finding("unconfirmed", "true at all sample points, but not proved")

    def _confirmed(self, link: Link, term: Term, reason: str, evidence: str | None) -> Finding:
        declarations, kinds = link.place.declarations, self.document.kinds

        def may_be_matrix(name: str) -> bool:
            if name in declarations.numbers or name in declarations.sorts:
                return declarations.sorts.get(name) == "matrices"
            return kinds.may_be_matrix(name, link.place.count)

        texts = {token.text for tokens in link.tokens for token in tokens}
        if names := needs_commuting(term, may_be_matrix, dotted="*" in texts):
            return Finding("unconfirmed", f"holds for numbers, but {', '.join(names)} may be matrices")
        return Finding("confirmed", reason, evidence=evidence)

    def _in_context(self, link: Link) -> Finding | None:
        term = self.terms[link]
        stated, used = self.context.stated(link, term)
        if used and link.relation.symbol != ":=" and not wording.defines(link.place.formula):
            finding = self._identity(link, stated)
            if finding and finding.status == "confirmed":
                return replace(finding, reason=f"holds with {_cited(used)}", given=tuple(x.term for x in used))
        if link in self.refuted and suspicion.is_asserted(link):
            return self._wrong(link, term, "fails under the comments' hypotheses", self._repair(link, term), [])
        if link.op != "=" or link.relation.symbol == ":=" or not link.written or any(map(is_symbol, term.args)):
            return None
        finding = self._equation(link, term, [])
        if used and not finding and not any(map(is_symbol, link.written.args)):
            finding = self._equation(link, stated, used)
        return finding

    def _expander(self, link: Link, used: list[Equation]) -> Callable[[Term], Term]:
        def expand(term: Term) -> Term:
            term = link.place.declarations.expand(term)
            for equation in used:
                term = substitute(term, dict([equation.term.args]))  # type: ignore[list-item]
            return term

        return expand

    def _repair(
        self, link: Link, term: Term, used: list[Equation] | None = None, numerical: bool = False
    ) -> Repair | None:
        if term.op != "=":
            return None
        # A side that the next or the last link confirms is the less likely to be at fault.
        sides = (0, 1) if self._is_confirmed(link.following) and not self._is_confirmed(link.previous) else (1, 0)
        sides = (0, 1) if link.previous and self._bridge(link.previous) else sides
        mender = Mender(link, self._expander(link, used or []), self._fixed(link), self.timeout)
        return mender.repair(term, numerical=numerical, sides=sides)

    def _is_confirmed(self, link: Link | None) -> bool:
        return link in self.findings and link is not None and self.findings[link].status == "confirmed"

    def _bridge(self, link: Link) -> bool:
        """Whether the link and the next both fail, though the first's left side equals the second's right."""
        pair = [
            x for x in (link, link.following) if x and x.op == "=" and x in self.terms and not self._is_confirmed(x)
        ]
        if not pair[1:]:
            return False
        outer = Term("=", self.terms[pair[0]].args[0], self.terms[pair[1]].args[1])
        return always(outer, self._fixed(link), each=2) and not always(self.terms[link], self._fixed(link), each=2)

    def _equation(self, link: Link, term: Term, used: list[Equation]) -> Finding | None:
        """An equation that is no identity is wrong only if it was meant for one, and nothing explains it."""
        fixed, hypotheses = self._fixed(link), link.place.declarations.hypotheses(term)
        if link not in self.refuted and all(trial.holds for trial in trials(term, fixed, hypotheses, each=2)):
            return None
        between = (
            link if self._bridge(link) else link.previous if link.previous and self._bridge(link.previous) else None
        )
        supported = self._is_confirmed(link.previous) or self._is_confirmed(link.following)
        signs = suspicion.Signs(link, term, bool(between), supported, self.document)
        if not signs.worth_a_look():
            return None
        expand = self._expander(link, used)
        if excuse := (
            excuses.other_reading(link, term, expand, fixed)
            or excuses.partly(term, fixed)
            or excuses.inexact(link, term, fixed)
        ):
            return Finding("unconfirmed", f"may hold {excuse}")
        values = not (between or (supported and term.free))
        for other, equations in self.context.substitutions(link, term, values):
            if always(other, fixed, each=1):
                return Finding("unconfirmed", f"holds with {_cited(equations)}")
        repair = self._repair(link, term, used, numerical=not signs.same_symbols and not between)
        if not signs.meant_as_identity(repair):
            return None
        if equation := self.context.sharing_a_factor(link, term, values):
            return Finding("unconfirmed", f"may rest on {_cited([equation])}, or lead to it")
        finding = self._wrong(link, term, "the sides differ", repair, used)
        if between:
            line = between.source.line(between.sides[1][0].start)
            inside = repair and between.sides[1][0].start <= repair.offset <= between.sides[1][-1].end
            reason = "the sides differ, and those before and after this one agree"
            return replace(finding, reason=reason, line=finding.line if inside else line)
        return finding

    def _wrong(self, link: Link, term: Term, reason: str, repair: Repair | None, used: list[Equation]) -> Finding:
        witness, values = self._witness(link, term, used)
        return Finding(
            "wrong",
            reason + f", with {_cited(used)}" * bool(used),
            line=link.source.line(repair.offset) if repair else 0,
            witness=witness,
            values=values,
            difference=difference(term, self.timeout) if term.op == "=" and symbols(term) else None,
            suggestion=(repair.old, repair.new) if repair else None,
            given=tuple(x.term for x in used),
        )

    def _witness(self, link: Link, term: Term, used: list[Equation]) -> tuple[dict[str, str], tuple[str, str] | None]:
        fixed, hypotheses = self._fixed(link), link.place.declarations.hypotheses(term)
        if link in self.refuted:
            point = dict(self.refuted[link])
            witness = {name: number_text(x) for name, x in point.items()}
            point = {name: Fraction(x) if isinstance(x, int) else x for name, x in point.items()}
        else:
            sample = next(trial.point for trial in trials(term, fixed, hypotheses, each=2) if not trial.holds)
            point = _smaller(term, hypotheses, sample, fixed)
            witness = {name: digits(x) for name, x in point.items() if name not in fixed}
        values = None
        with suppress(NoValue, KeyError):
            for name in link.written.free if link.written else ():
                if name.value not in point:
                    witness[name.value] = digits(value(self._expander(link, used)(name), point))
            if not term.args[0].boolean:
                values = digits(value(term.args[0], point)), digits(value(term.args[1], point))
        return dict(sorted(witness.items())), values


def _smaller(
    term: Term, hypotheses: tuple[Term, ...], sample: dict[str, Value], fixed: Mapping[str, Value]
) -> dict[str, Value]:
    """Small positive numbers, since an author's unstated hypotheses most often allow those."""
    point = dict(sample)
    for name in [name for name in point if name not in fixed] * 2:
        for x in map(Fraction, (1, 2, 3, 4, 5, "1/2", "1/3")):
            with suppress(KeyError):  # of a function's value at new arguments
                trial = {**point, name: x}
                if holds(term, trial) is False and all(holds(h, trial) for h in hypotheses):
                    point = trial
                    break
    return point


def _defined_in(link: Link) -> list[Term]:
    return [v for v in (link.written.free if link.written else ()) if v.value in link.place.declarations.definitions]


def _cited(equations: list[Equation]) -> str:
    return ", ".join(f"{to_text(x.term)} (line {x.link.line})" for x in equations)


def _latex(lexemes: Sequence[Lexeme]) -> str:
    texts = [lexeme.text for lexeme in lexemes]
    spaced = (
        a + " " * (a[0] == "\\" and a[-1].isalpha() and b[:1].isalpha())
        for a, b in zip(texts, [*texts[1:], ""], strict=False)
    )
    return " ".join("".join(spaced).split())
