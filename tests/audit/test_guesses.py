"""What is confirmed rests on no guess, and a slip that no edit of a sign or a number mends is still found."""

import pytest

from workbench.audit.explain.typeset import typeset

# A link that is confirmed by itself, and what makes it doubtful.
DOUBTFUL = [
    (r"We know $\dot a = 2$.", r"\frac{d}{dt}(a t) = a"),
    (r"Sei $u(x,t)$ die Temperatur.", r"\frac{\partial}{\partial x}(x^2 u) = 2 x u"),
    (r"The density is $\rho(x)$.", r"\int_0^1 \rho x \, dx = \frac{\rho}{2}"),
    (r"Let $a \sim N(0,1)$.", r"E[a X] = a E[X]"),
    (r"We have $E[b] = 0$.", r"\operatorname{Var}(X + b) = \operatorname{Var}(X)"),
    (r"Let $a, b \in G$.", r"(ab)^2 = a^2 b^2"),
    (r"Let $z = x + iy$.", r"|z|^2 = z^2"),
    (r"Let $\operatorname{Re} \alpha > 0$.", r"|\alpha|^2 = \alpha^2"),
]
NEVER_CONFIRMED = [
    r"Take matrices $A$ and $B$. Let $A > 0$ and $B > 0$. \[ (A+B)^2 = A^2 + 2AB + B^2 \]",
    r"Let $t>0$. That was easy. On the left half line, \[ |t| = t \]",
    r"Let $t>0$. Replace $t$ by its negative, so \[ |t| = t \]",
    r"Unlike for $t>0$, here \[ |t| = t \]",
    r"Let $1 \le t$ and $t \le N$. Then \[ t(N) \ge t \]",
    r"\[ \operatorname{Var}(X + \eta) = \operatorname{Var}(X) \]",
    r"\[ \int_0^1 e^{a t} dt \ge \frac{1}{1000} \]",
    r"\[ \int_0^1 \min(a t, 500) dt = \frac{a}{2} \]",
    r"\[ \int_C f \, dx = \int_C f \, dy \]",
    r"\[ \frac{d}{dt} (t B_t) = B_t \]",
    r"\[ \frac{\partial}{\partial \theta} (\theta p_\theta(x)) = p_\theta(x) \]",
    r"\[ \frac{\partial}{\partial X} (A X) = A \]",
    r"\[ 14^2 \approx 100 \]",
    r"\[ \log 100 = 2 \ln 10 \]",
]
# With the right piece and the slip for @.
DRAWN_FROM_A_SLIP = [
    (r"Let $f(x) = (x+1)^2 = x^2 + 2x + @$. Then \[ f(1) = 3 + @ \]", "1", "2"),
    (r"\[ (b + c) a = b^2 \] so \[ ab @ ac = b^2 \] so \[ ab @ ac - b^2 = 0 \] so \[ b^2 - (ab @ ac) = 0 \]", "+", "-"),
]
SLIPS = [
    (r"\[ \frac{d}{dx} 2^x = @ \]", r"2^x \ln 2", "x 2^{x-1}", "closed-form"),
    (r"Let $g(t) = t e^{-2t}$. Then \[ g'(t) = @ - 2te^{-2t} \]", "e^{-2t}", "", "substitution"),
    (r"\[ \sum_{i=1}^n (x_i + \mu) = \sum_{i=1}^n x_i + @ \mu \]", "n", "", "small-edit"),
    (r"\[ \sum_{i=1}^n (x_i + y_i) = \sum_{i=1}^n x_i + \sum_{i=@}^n y_i \]", "1", "2", "small-edit"),
    (r"\[ \frac{1}{1/a + 1/b} = \frac@ \]", "{ab}{a+b}", "{a+b}{ab}", "small-edit"),
    (r"\[ \frac{k}{p} - \frac{n-k}{1-p} = 0, \] so \[ k(1-p) @ (n-k)p = 0 \]", "-", "+", "rearrangement"),
    (r"For all $x > 0$ we have \[ \ln(1+x) @ x. \]", r"\le", r"\ge", "reversed"),
]
INNOCENT = [
    r"\begin{align*} x + y &= 3 \\ x - y &= 3 \end{align*}",
    r"\begin{align*} x^2 + y^2 &= 4 \\ x^2 - y^2 &= 4 \end{align*}",
    r"\begin{align*} x^2 - 1 &= 3 \\ 2x + 3 &= 7x \end{align*}",
    r"To first order, \begin{align*} (1+x)^2 (1+y) &= (1+2x+x^2)(1+y) \\ &= 1 + 2x + y \end{align*}",
    r"Approximately, \begin{align*} T &= 98 + 103 \\ &= 200 \end{align*}",
    r"Then \[ a^2 + b^2 \le 2ab, \] so $a = b$.",
    r"\[ (f * h)(t) = \int_0^t f(\tau) h(t-\tau) \, d\tau \]",
]


@pytest.mark.parametrize(("before", "formula"), DOUBTFUL)
def test_a_formula_nearby_takes_away_what_is_assumed_of_a_letter(audited, before, formula):
    assert audited(rf"\[ {formula} \]", timeout=60)[-1].status == "confirmed"
    assert audited(rf"{before} \[ {formula} \]", timeout=60)[-1].status != "confirmed"


@pytest.mark.parametrize("text", NEVER_CONFIRMED)
def test_a_guess_confirms_nothing(audited, text):
    assert audited(text, timeout=60)[-1].status != "confirmed"


@pytest.mark.parametrize(("text", "right", "slip"), DRAWN_FROM_A_SLIP)
def test_what_is_drawn_from_a_slip_is_not_confirmed(statuses, text, right, slip):
    text = text.replace(" so ", "\nso ").replace(" Then ", "\nThen ")
    assert statuses(text.replace("@", right), timeout=60).endswith(" confirmed")
    assert "confirmed" not in statuses(text.replace("@", slip), timeout=60).split()


@pytest.mark.parametrize(("text", "right", "slip", "rule"), SLIPS)
def test_a_slip_is_wrong_and_its_correction_confirmed(audited, text, right, slip, rule):
    assert audited(text.replace("@", right), timeout=60)[-1].status == "confirmed"
    link = audited(text.replace("@", slip), timeout=60)[-1]
    assert (link.status, link.rule.label) == ("wrong", rule)


@pytest.mark.parametrize("text", INNOCENT)
def test_systems_estimates_and_absurdities_raise_no_alarm(statuses, text):
    assert "wrong" not in statuses(text, timeout=60)


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        (r"\left( \int_0^\infty t \, dt \right)^2 = 1", r"(\int_{0}^{{\infty}} t \, dt)^{2} = 1"),
        (r"(AB)^T = \frac{d}{dx} (x + 1)", r"{{(A B)}^{\top}} = {\frac{d}{dx} (x + 1)}"),
        (r"\sum_{s \in S} s = 1", None),
    ],
)
def test_operations_are_typeset_as_they_were_read(audited, source, latex):
    assert typeset(audited(f"${source}$")[0].read) == latex
