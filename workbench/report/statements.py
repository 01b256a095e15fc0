"""A statement as a paper would print it: its variables and hypotheses in a sentence, and then its formula."""

from collections.abc import Iterator, Sequence

from workbench.derivation.findings import Citation, Result
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import COMPARISONS, UNIT, Claim, Term, subterms
from workbench.notation.overloading import written
from workbench.notation.text import chain_links
from workbench.phrases import count
from workbench.report import values
from workbench.report.numbering import listed
from workbench.report.parts import Directory, entry, tag
from workbench.report.prose import Link, Math, Text, clauses, glyphs, latex, prose, series
from workbench.report.summary import FALSE

OUR_READING = "our reading, unrefereed"
ONE_LINE = 50  # symbols

_SORTS = (
    ("int", "an integer", "integers"),
    ("real", "a real number", "real numbers"),
    ("sequence", "a real sequence", "real sequences"),
    ("random", "a random variable", "random variables"),
)
# The signs for matrices that books do not agree on.
_SIGNS: dict[str, Text] = {
    "column": (Math("A_{:, j}"), " is a column"),
    "row": (Math("A_{i, :}"), " is a row"),
    "ones": (Math(r"\mathbf{1}_{m, n}"), " is a matrix of ones"),
    "total": (Math(r"\Sigma(A)"), " is the sum of the entries"),
    "norm": (Math(r"\lVert A \rVert^{2}"), " is the sum of the squares of the entries"),
    "inner": (Math(r"\langle A, B \rangle"), " is the sum of the products of the entries"),
    "⊙": (Math(r"A \odot B"), " multiplies entry by entry"),
    "⊘": (Math(r"A \oslash B"), " divides entry by entry"),
    "psd": (Math(r"A \succeq 0"), " means positive semidefinite"),
    "pd": (Math(r"A \succ 0"), " means positive definite"),
    "order": "an inequality between matrices holds at each entry",
    "function": "exp and log act on each entry",
}


class Statement:
    """What a result, an erratum and a citation have in common."""

    def __init__(self, stated: Result | Citation, directory: Directory) -> None:
        self._directory = directory
        self.id, self.title, self.tag, self.ours = stated.id, stated.title, tag(stated.label), stated.ours
        self.link, self.badge = directory.link(stated.id), directory.badge(stated.id)
        self.why, self.caveat = prose(stated.why), "" if isinstance(stated, Citation) else _caveat(stated, directory)
        self.provenance = OUR_READING if isinstance(stated, Citation) else "ours"
        self.entry = entry(self.id)
        # In a list, "refuted" beside a remark's title would seem to be said of the paper.
        self.blameless = isinstance(stated, Result) and stated.kind == "remark" and stated.verdict in FALSE
        self.then = "Then" if self.badge.word in ("proved", "cited") else "The claim is that"
        self.listed = listed(stated.hypotheses)
        self.failure: Text = ()  # a link to the line that keeps it from being proved
        self._claim = Claim(stated.hypotheses, stated.statement)
        self._matrices = [x for x in self._claim.variables if x.op == "matrix"]
        self._constants = [x for x in self._claim.variables if x.value in stated.constants]

    @property
    def premise(self) -> Text:
        """The sentence that the formula ends, with all the hypotheses in it."""
        setting = self._setting(self._claim.hypotheses)
        return (setting, f". {self.then}") if setting else ()

    @property
    def opening(self) -> Text:
        """What comes before the hypotheses that are `listed`, if there are any. `then` comes after them."""
        short = [h for h in self._claim.hypotheses if h not in self.listed]
        if not any(self._declarations()):
            return ("Suppose that ", (clauses(short), ", and that") if short else ())
        return (self._setting(short), ". Suppose that")

    def _setting(self, hypotheses: Sequence[Term]) -> Text:
        if not (declared := list(self._declarations())):
            return ("Suppose that ", clauses(hypotheses)) if hypotheses else ()
        return ("Let ", series(declared), (" with ", clauses(hypotheses)) if hypotheses else ())

    def _declarations(self) -> Iterator[Text]:
        shaped = {size for x in self._matrices for size in x.free}
        for op, one, many in _SORTS:
            if group := [x for x in self._claim.variables if x.op == op and x not in (*shaped, *self._constants)]:
                yield (names(group), " be ", many if group[1:] else one)
        if self._constants:
            yield (names(self._constants), " be the paper’s constant", "s" * (len(self._constants) > 1))
        for rows, columns in dict.fromkeys(x.shape for x in self._matrices):
            group = [x for x in self._matrices if x.shape == (rows, columns)]
            if columns is UNIT:
                yield (names(group), " be vectors of length " if group[1:] else " be a vector of length ", rows)
            else:
                yield (names(group), " be ", Math(rf"{_size(rows)} \times {_size(columns)}"))

    @property
    def formulas(self) -> list[Term]:
        """The statement, with a line for each part if it is a long conjunction."""
        goal = self._claim.goal
        if goal.op != "and" or glyphs(latex(goal)) <= ONE_LINE:
            return [goal]
        parts: list[list[Term]] = []
        for part in goal.args:
            if parts and chain_links(Term("and", *parts[-1], part)):
                parts[-1].append(part)
            else:
                parts.append([part])
        return [Term("and", *part) for part in parts]

    @property
    def used_by(self) -> list[Link]:
        return [self._directory.link(id) for id in self._directory.users[self.id]]


def names(variables: Sequence[Term]) -> Text:
    ordered = sorted(variables, key=lambda x: values.alphabetical(x.value))
    return series(ordered, ", ")


def signs(*formulas: Term) -> Text:
    """A sentence on what the formulas' signs for matrices mean."""
    used = set(map(_sign, subterms(*formulas)))
    meanings = [("; ", meaning) for sign, meaning in _SIGNS.items() if sign in used]
    return ("Here ", meanings[0][1], *meanings[1:], ".") if meanings else ()


def _sign(term: Term) -> str:
    op, args = written(term)
    if not any(arg.sort == MATRIX for arg in args):
        return op
    if op in COMPARISONS and op not in ("=", "!="):
        return "order"
    return "function" if op in ("exp", "log") else op


def _size(size: Term) -> str:
    return f"({latex(size)})" if size.op == "+" else latex(size)


def _caveat(result: Result, directory: Directory) -> str:
    """What has to be said wherever the verdict is."""
    parts = [f"only at {result.sizes}"] if result.verdict == "tested" and result.sizes else []
    parts += ["on Z3’s word"] if result.evidence == "solver" else []
    unrefereed = sum(map(directory.ours, result.cites))
    if unrefereed or (result.verdict == "proved" and result.cites):
        parts.append(f"given {count(len(result.cites), 'citation')}")
    return ", ".join([*parts, f"{unrefereed} unrefereed"] if unrefereed else parts)
