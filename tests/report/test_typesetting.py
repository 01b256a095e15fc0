import html
import re
from xml.etree import ElementTree

import pytest
import sympy
from latex2mathml.converter import convert

from workbench import Paper, verify
from workbench.notation import Scope, to_latex
from workbench.notation.symbolic import to_sympy
from workbench.prover.differences import difference
from workbench.report.coverage import numbers
from workbench.report.mathml import mathml
from workbench.report.prose import Symbol, prose

FORMULAS = [
    "-a + (b - c)^2 <= -abs(a - b) + min(a, -b) - floor(a) ceil(b/2)",
    "(a + b + c + a b + b c + c a + a b c + 1)(a + b + c + a b + b c + c a + a b c + 2) != mod(a, 2)",
    "a > 0 implies (a + b + c + a b + b c + c a + a b c > (a + b)/2 iff not (even(a) or a + b + c + a b = 2.5))",
    "if(a > b and b > c, a - b, sqrt(a + 1)) = sum(k, 1, a, k sum(j, 1, k, j - 1)) - (a + b + c - a b - b c - c a - 1)",
    "2 a abs(a + b + c + a b + b c + c a + a b c + 1)^3 (a + 1) - max(a b + b c + c a, a b c + a + b, a^2 + b^2 + c^2)",
    "(a + 1)(a + 2)(a + 3)(b + 1)(b + 2)(b + 3)(c + 1)(c + 2)(c + 3) > 0",
    "forall(k, 1, a, exp(-(a + b + c + a b + b c + c a + a b c + k)/2 + a b + b c + c a) < sum(j, 1, k, j + a + b))",
]


def symbols(markup):
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split()).replace("⋅", "·")


@pytest.mark.parametrize("text", FORMULAS)
def test_cutting_a_formula_keeps_every_symbol_in_order(text):
    latex = to_latex(Scope("a, b, c").parse(text))
    page = ElementTree.fromstring(f"<p>{mathml(latex)}</p>")
    pieces = re.findall("<math>.*?</math>", mathml(latex))
    assert len(pieces) > 1
    for narrow in page.findall(".//*[@hidden]"):
        narrow.clear()
    assert symbols(ElementTree.tostring(page, "unicode")) == symbols(convert(latex))
    for piece in pieces:
        for element in ElementTree.fromstring(piece).iter():
            assert len(element) == {"msub": 2, "msup": 2, "mfrac": 2, "munderover": 3}.get(element.tag, len(element))


def test_a_wide_fraction_has_a_form_that_can_break():
    top = " + ".join(f"{k} a^{k}" for k in range(2, 14))
    page = ElementTree.fromstring(f"<p>{mathml(to_latex(Scope('a, b').parse(f'-({top})/(2 b)')))}</p>")
    (narrow,) = page.findall("*[@hidden]")
    assert "".join(narrow.itertext()) == f"−({top.replace(' ', '').replace('^', '')})/(2b)"
    assert len(narrow.findall("math")) > 10


def test_an_exponent_belongs_to_the_whole_bracket():
    (power,) = ElementTree.fromstring(mathml("(a + b)^{2}"))
    assert power.tag == "msup" and "".join(power[0].itertext()) == "(a+b)"


@pytest.mark.parametrize(
    ("sentence", "letters"),
    [
        ("A zero of rank r, where a and b are at most H_0.", ["r", "a", "b", "H_0"]),
        ("I think that a + b − 2r ≥ λ_MF is a bound.", ["a", "b", "r", "λ_MF"]),
        ("See case (a), i.e. Tao's file_name.py, or x.org.", []),
    ],
)
def test_symbols_in_a_sentence(sentence, letters):
    parts = prose(sentence)
    assert [part.name for part in parts if isinstance(part, Symbol)] == letters
    assert "".join(getattr(part, "name", part) for part in parts) == sentence


@pytest.mark.parametrize(
    ("label", "expected"),
    [("105a", ["105"]), ("(7)", ["7"]), ("35-37, 40", ["35", "36", "37", "40"]), ("A.2", ["A.2"]), ("Case 1", [])],
)
def test_the_equations_that_a_label_names(label, expected):
    assert numbers(label) == expected


@pytest.mark.parametrize(
    ("goal", "hypotheses"),
    [
        ("4 a b + 4 r^2 >= 4 r (a + b)", ["a >= r", "b >= r"]),
        ("a/2 + b/3 < 5 r/6 + 1", ["2a <= 2r and b <= r"]),
        ("x^2 + y^2 >= 2 x y", []),
        ("a b >= 1", ["a > 0", "b > 0"]),
    ],
)
def test_a_difference_is_an_identity_with_true_reasons(goal, hypotheses):
    paper = Paper("p", integers="a, b, r", reals="x, y")
    paper.lemma("1", goal, assume=hypotheses)
    (check,) = verify(paper, grid=1, cache=False, jobs=1).results["p/lemma-1"].steps[-1].checks
    (closing,) = [identity for identity in check.identities if identity.facts]
    equation, reasons = difference(check.claim, closing)
    left, right = map(to_sympy, equation.args)
    assert sympy.expand(left - right) == 0
    for number, reason in enumerate(reasons):
        paper.lemma(f"reason-{number}", to_sympy(reason), assume=hypotheses)
    assert verify(paper, grid=1, cache=False, jobs=1).status == 0
