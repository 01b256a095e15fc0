"""Calculus, matrices, expectations, ellipses, ± and digits. Each pair is a true link, and the same with one slip."""

import pytest

from workbench import audit_file, verify
from workbench.audit.explain.proof_file import write_proof

COLUMN, SQUARE = r"\begin{bmatrix} %s \\ %s \end{bmatrix}", r"\begin{pmatrix} %s & %s \\ %s & %s \end{pmatrix}"
# The formula with a gap, what is right there, and what is wrong.
PROVED = [
    (r"\frac{d}{dx}\left[x^3 \sin x\right] = 3x^2 \sin x @ x^3 \cos x", "+", "-"),
    (r"\frac{d^2}{dt^2} e^{3t} \cos t = e^{3t} (@ \cos t - 6 \sin t)", "8", "9"),
    (r"\frac{\partial}{\partial y} (x^2 y + x y^3) = x^2 + @ x y^2", "3", "2"),
    (r"\frac{d}{dx} (x f(x)^2) = f(x)^2 + @ x f(x) f'(x)", "2", "3"),
    (r"\frac{d}{dx} (x^2 + y^2 + xy) = 2x + y + (@ y + x) \frac{dy}{dx}", "2", "3"),
    (r"(x^2 \ln x)' = @ x \ln x + x", "2", "3"),
    (r"\frac{d}{dx} \tan^{-1}(3x) = \frac{3}{1 + @ x^2}", "9", "3"),
    (r"\int x \cos x \, dx = x \sin x @ \cos x + C", "+", "-"),
    (r"\int \frac{dx}{x^2 + 4} = \frac{1}{@} \arctan \frac{x}{2} + C", "2", "4"),
    (r"\int_a^b (3 f(x) + 6) \, dx = 3 \int_a^b (f(t) + @) \, dt", "2", "6"),
    (r"x^3 - x \Big|_1^b = b^3 @ b", "-", "+"),
    (r"\sum_i (x_i - 1)^2 = \sum_i (x_i^2 - @ x_i + 1)", "2", "3"),
    (r"1 + 2 + \cdots + n = \frac{n(n @ 1)}{2}", "+", "-"),
    (r"\sum_{k=0}^\infty \frac{x^k}{k!} = 1 + x + \frac{x^2}{2} + \frac{x^3}{@} + \dots", "6", "3"),
    (r"\frac{-2b \pm \sqrt{4b^2 - 4c}}{2} = -b \pm \sqrt{b^2 @ c}", "-", "+"),
    (SQUARE % (1, 2, 3, 4) + COLUMN % (1, -1) + "=" + COLUMN % (-1, "@"), "-1", "1"),
    (r"\det" + SQUARE % ("1 - t", 2, 3, "4 - t") + "= t^2 - 5t @ 2", "-", "+"),
    (r"\|x + y\|^2 = \|x\|^2 + @ x^\top y + \|y\|^2", "2", "3"),
    (r"(Ax - b)^T (Ax - b) = x^T A^T A x @ 2 b^T A x + b^T b", "-", "+"),
    (r"E[(X - c)^2] = E[X^2] @ 2c E[X] + c^2", "-", "+"),
]
NUMERICAL = [
    (r"\int_0^1 x^2 \, dx = \frac{1}{@}", "3", "2"),
    (r"\int_0^\infty t e^{-st} \, dt = \frac{@}{s^2}", "1", "2"),
    (r"\lim_{x \to 0} \frac{1 - \cos x}{x^2} = \frac{1}{@}", "2", "3"),
    (r"\lim_{n \to \infty} \left(1 + \frac{x}{n}\right)^{2n} = e^{@ x}", "2", "3"),
    (r"\lim_{x \to 0} \frac{1 - \cos(x^5)}{x^{10}} = \frac{1}{@}", "2", "3"),
    (r"\sum_{n=1}^\infty \frac{1}{n^2} = \frac{\pi^2}{@}", "6", "8"),
    (r"\sum_{n=0}^\infty n x^n = \frac{x}{(1 @ x)^2}", "-", "+"),
    (r"M \left[ \frac{e^{-st}}{-s} \right]_{t=0}^\infty = @ \frac{M}{s}", "", "-"),
    (r"e^{ix} = \cos x @ i \sin x", "+", "-"),
    (r"\int_{-t}^t \sin s \, ds = \left[ @ \cos s \right]_{-t}^t", "-", ""),
]
DIGITS = [(r"\sqrt{2} \approx @", "1.414", "1.441"), (r"2^{40} \approx @ \times 10^{12}", "1.1", "1.9")]
# None may be confirmed. The first ones are false.
FALSE = [
    r"\int_{-1}^1 \frac{1}{x^2} \, dx = \left[ -\frac{1}{x} \right]_{-1}^1",
    r"\int_{-\infty}^\infty \frac{x}{1 + x^2} \, dx = 0",
    r"\sum_{n=0}^\infty 2^n = -1",
    r"2^{100} + e^{i \pi} = 2^{100} + 1",
    r"\int_0^1 (2^{100} + x) \, dx = 2^{100}",
    r"\sum_{n=0}^\infty (-1)^n = \frac12",
    r"\lim_{x \to 0} \frac{|x|}{x} = 1",
    r"\lim_{x \to \infty} \sin x = 0",
    r"\lim_{n \to \infty} \int_0^1 f_n(x) \, dx = \int_0^1 \lim_{n \to \infty} f_n(x) \, dx",
    r"\int x f(x) \, dx = x \int f(x) \, dx",
    r"\int_0^1 x f(x) \, dx = x \int_0^1 f(x) \, dx",
    r"\int_0^1 f(x) g(x) \, dx = \int_0^1 f(x) \, dx \cdot \int_0^1 g(x) \, dx",
    r"\int_0^1 f(x) \, dx = \int_0^2 f(x) \, dx",
    r"\sum_i (a_i + 1) = \sum_i a_i + 1",
    r"\left[ uv \right]_{x=0}^{1} = 0",
    r"\frac{d}{dx} (uv) = 0",
    r"\frac{dy}{dx} = \frac{dy}{dt}",
    r"\frac{\partial}{\partial x_j} (x_i^2 + x_j) = 1",
    r"X (X^T X)^{-1} X^T = I",
    r"(AB)^T = A^T B^T",
    r"x^T A y = y^T A x",
    r"x y^T = y^T x",
    r"\|x + y\|_1^2 = \|x\|_1^2 + 2 \langle x, y \rangle + \|y\|_1^2",
    r"\begin{bmatrix} A & B \end{bmatrix}^T = " + COLUMN % ("A", "B"),
    "A" + COLUMN % (1, 2) + "=" + COLUMN % ("A", "2A") + "B",
    r"E[X^2] = E[X]^2",
    r"X E[Y] = E[XY]",
    r"\sin(a \pm b) = \sin a \cos b \mp \cos a \sin b",
    r"1 + 2 + 3 - \dots + n = \frac{n(n+1)}{2}",
    r"1 + 2 + 4 + \dots + n = \frac{n(n+1)}{2}",
    r"1 + 3 + \dots + 99 = 4948",
    r"a_1 + a_3 + \dots + a_n = a_1 + \sum_{k=3}^n a_k",
    r"\frac{d}{dx} |x| \Big|_{x=0} = 1",
    r"\left. \frac{d}{dx} |x| g(x) \right|_{x=0} = g(0)",
    r"\frac{d}{dx} \ln(-1 - x^2) = \frac{2x}{1 + x^2}",
    r"\int 2x \, dx = x^2 + \lfloor x \rfloor + C",
    r"\frac{d}{dt} (t \dot{q}) = \dot{q}",
    r"\frac{d}{dt} A(t)^2 = 2 A(t) A'(t)",
    r"\|A\|_2^2 = \operatorname{tr}(A^T A)",
    r"E[\hat{\theta} X] = \hat{\theta} E[X]",
    r"\lim_{x \to \infty} (x + 1 - x) = \lim_{x \to \infty} (x + 1) - \lim_{x \to \infty} x",
    r"\int_{-1}^1 \ln(x^2) \, dx = \int_{-1}^1 2 \ln x \, dx",
    r"\lim_{x \to \infty} e^x \ln(1 + e^{-x}) = 0",
    r"\lim_{x \to 0} \frac{e^{x^{30}} - 1}{x^{30}} = 0",
    r"\lim_{n \to \infty} \frac{n}{n + 10^{50}} = 0",
    r"\lim_{n \to \infty} \frac{n^{0.01}}{(\ln n)^{20}} = 0",
    r"\lim_{x \to 1^-} \lfloor x \rfloor = 1",
    r"\lim_{n \to \infty} \lfloor 1 - 2^{-n} \rfloor = 1",
    r"\sum_{n=0}^\infty (-1)^n \left( \frac{1}{200} + 2^{-n} \right) = \frac{2}{3}",
    r"\sum_{n=0}^\infty \left( 10^{-n} + \binom{n}{50} 2^{-n} \right) = \frac{10}{9}",
    r"\int_{-\infty}^\infty \left( e^{-x^2} + e^{-(x - 100)^2} \right) dx = \sqrt{\pi}",
]
# These may well be meant as they stand.
INNOCENT = [
    r"\frac{dy}{dx} = 2xy + x",
    r"\frac{d}{dx} (x^2 y) = x^2 + 1",
    r"\int_0^1 y \, dx = \frac12",
    r"\int_0^\infty c e^{-2x} \, dx = 1",
    r"\int_0^t f(s) g(t - s) \, ds = \int_0^t f(t - s) g(s) \, ds",
    r"\int_{-a}^a f(x) \, dx = \int_{-a}^a f(-x) \, dx",
    r"\int_0^1 x^2 \, dx \approx 0.385",
    r"\log 1000 \approx 3.0",
    r"\operatorname{Var}(X - Y) = \operatorname{Var}(X) + \operatorname{Var}(Y)",
    r"(x - y)^T A (x - y) = x^T A x - 2 x^T A y + y^T A y",
    r"\|Qx\|^2 = \|x\|^2",
    r"\|x + y\|^2 = \|x\|^2 + \|y\|^2",
    SQUARE % (1, 2, 3, 4) + COLUMN % ("x", "y") + "=" + COLUMN % (5, 6),
    r"-(1 \pm x) + 2 = 1 \pm x",
]


@pytest.mark.parametrize(
    ("formula", "right", "wrong", "evidence"),
    [(*row, {"expansion", "certificate"}) for row in PROVED]
    + [(*row, {"numerics"}) for row in NUMERICAL]
    + [(*row, {"digits"}) for row in DIGITS],
)
def test_a_link_is_confirmed_and_its_slip_is_found(audited, formula, right, wrong, evidence):
    (true,), (false,) = (audited(rf"We have \[ {formula.replace('@', x)} \]", timeout=60) for x in (right, wrong))
    assert (true.status, false.status) == ("confirmed", "wrong")
    assert true.evidence in evidence
    assert false.rule


@pytest.mark.parametrize("formula", FALSE)
def test_what_is_false_is_not_confirmed(audited, formula):
    (link,) = audited(rf"\[ {formula} \]")
    assert link.status != "confirmed"
    assert "internal" not in link.reason


@pytest.mark.parametrize("formula", INNOCENT)
def test_what_may_be_meant_is_not_wrong(statuses, formula):
    assert statuses(rf"\[ {formula} \]") == "unconfirmed"


def test_a_wrong_matrix_is_shown_in_one_entry(audited):
    (link,) = audited(r"\[" + SQUARE % (1, 2, 3, 4) + COLUMN % (1, 1) + "=" + COLUMN % (3, 8) + r"\]")
    assert ("entry 2, 1" in link.reason, link.values, link.witness) == (True, ("7", "8"), {})


def test_what_is_proved_is_proved_again_from_the_emitted_file(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    formulas = [formula.replace("@", right) for formula, right, _ in (*PROVED, NUMERICAL[0])]
    formulas += [r"\sum_{k=0}^n \binom{n}{k} = 2^n", r"\sqrt{t^2} = t, \quad t > 0"]
    (paper := tmp_path / "paper.tex").write_text("".join(rf"\section{{}} \[ {x} \]" + "\n" for x in formulas))
    results = verify(write_proof(audit_file(paper, timeout=60), tmp_path / "proof.py")).results
    assert [result.verdict for result in results.values()] == ["proved"] * (len(formulas) - 1)
