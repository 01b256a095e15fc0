"""Notation that whole fields take for granted, and values that the text has found. Each is tried true and false."""

import pytest

ROW, COLUMN = r"\begin{bmatrix} %s & %s \end{bmatrix}", r"\begin{bmatrix} %s \\ %s \end{bmatrix}"
# The text with a gap, what is right there, and what is wrong.
PAIRS = [
    (r"\[ \sin x = x - \frac{x^3}{3!} @ \frac{x^5}{5!} - \cdots \]", "+", "-"),
    (r"\[ a + a^2 t + \frac{a^3 t^2}{2} + \dots = a (1 + a t + \frac{(at)^2}{@} + \dots) \]", "2", "3"),
    (r"\[ n + (n-1) + \cdots + 1 = \frac{n(n @ 1)}{2} \]", "+", "-"),
    (r"Let $P(n)$ be the statement $1 + 2 + \cdots + n = \frac{n(n+@)}{2}$", "1", "2"),
    (r"\[ \sum_{n \ge 0} (n + 1) x^n = \frac{1}{(1-x)^@} \]", "2", "3"),
    (r"\[ \sum_{n=2}^\infty n (n-1) a_n x^{n-2} = \sum_{n=0}^\infty (n+2)(n @ 1) a_{n+2} x^n \]", "+", "-"),
    (r"\[ \mathcal{L}\{t e^{-2t}\} = \frac{1}{(s @ 2)^2} \]", "+", "-"),
    (r"\[ \mathcal{L}^{-1}\left\{\frac{1}{s^2 + 3s + 2}\right\} = e^{-t} @ e^{-2t} \]", "-", "+"),
    (r"\[ \sum_{cyc} (a-b)^2 = 2 \sum_{cyc} a^2 - @ \sum_{cyc} ab \]", "2", "3"),
    (r"\[ \sum_{i=1}^n \|x_i - \mu\|^2 = \sum_{i=1}^n (\|x_i\|^2 @ \mu^T x_i + \|\mu\|^2) \]", "- 2", "+"),
    (r"\[ \sum_{i=1}^n (X_i - \bar X)^2 = \sum_{i=1}^n X_i^2 @ n \bar X^2 \]", "-", "+"),
    (r"\[ \prod_{i=1}^n c e^{-c x_i} = c^n \exp\{@ c \sum_{i=1}^n x_i\} \]", "-", ""),
    (r"\[ \mathbb{E}_{z \sim q}[f(z) - g(z)] = \mathbb{E}_{z \sim q}[f(z)] @ \mathbb{E}_{z \sim q}[g(z)] \]", "-", "+"),
    (r"\[ Var(X + 1) = E[X^2] - @ \]", "E[X]^2", "E[X^2]"),
    (r"\[ (ax + cy) x + (bx + dy) y = ax^2 + (c + @) xy + dy^2 \]", "b", "d"),
    (r"\[ 3\left(\frac{1}{4}\right) - 2\left(\frac{1}{8}\right) = \frac{1}{@} \]", "2", "4"),
    (r"\[ \cos(@) = -\cos(0) \]", r"\pi", r"\pi/4"),
    (r"\[ y = (b - c) - (a - c) = @ \]", "b - a", "a - b"),
    (r"\[ \frac{3}{8} = @\% \]", "37.5", "35.5"),
    (r"To solve the system, \[" + ROW % (1, 2) + COLUMN % (3, 4) + r"= 3 + 8 = @ \]", "11", "12"),
    (r"\[ 1^2 + 3^2 + 5^2 + 7^2 = @ \]", "84", "85"),
    (r"Let $f(x, y) = x^2 y + \sin y$. Then \[ \frac{\partial f}{\partial y} = x^2 @ \cos y \]", "+", "-"),
    (r"Let $f(x, y) = x^2 y + \sin y$. Then $f_y = x^2 @ \cos y$", "+", "-"),
    (r"Let $x(t) = t e^{2t}$. Then \[ \dot x = e^{2t} + @ t e^{2t} \]", "2", ""),
    (r"\[ f(x) = g(x)/h(x) \rightarrow f'(x) = \frac{h(x)g'(x) @ g(x)h'(x)}{h(x)^2} \]", "-", "+"),
    (r"Let $u_i = (x_i - m)/s$. Then \[ y = \sum_{i=1}^n u_i^2 = \frac{1}{s^@} \sum_{i=1}^n (x_i - m)^2 \]", "2", "3"),
    (r"Let $E[X] = p$ and $E[X^2] = p$. Then \[ v = E[X^2] - E[X]^2 = p (1 @ p) \]", "-", "+"),
    (r"\[ x^2 - 5x + 6 = 0, \] so \[ (x-2)(x @ 3) = 0 \]", "-", "+"),
    (
        r"\[ D(p \| q) = \frac{(a+1)a}{(a+b+1)(a+b)} - \frac{a^2}{(a+b)^2}, \] which becomes "
        r"\[ D(p \| q) = \frac{ab}{(a+b+1)(a+b)@} \]",
        "^2",
        "",
    ),
]
TRUE = [
    r"\[ 2 (n + 1) n + O(n) = 2n^2 + 2n + O(n) \]",
    r"\[ E\left[\sum_{i=1}^n a_i X_i\right] = \sum_{i=1}^n a_i E[X_i] \]",
    r"\[ (A(t) B(t))' = A'(t) B(t) + A(t) B'(t) \]",
    r"For a matrix $A$, \[ (A - I)(A + I) = A^2 - I \]",
    r"For complex $z$, \[ e^{iz} = \cos z + i \sin z \]",
    r"\[ \frac{dy}{dx} = \frac{2x + y}{1 - x} \] \[ 2x + y + (x - 1) y' = 0 \]",
    r"\[ AX + C = B \] \[ AX = B - C \]",
    r"\[ 2x + 3 < 7 \] \[ 2x < 4 \]",
    r"\[ (a + b)^2 + 1 = s^2 + 1, \] where $s = a + b$.",
    r"\[ \sum_{j=0}^{m-1} 1 = m \]",
]
NEVER_CONFIRMED = [
    r"\[ AX + C = B \] \[ XA = B - C \]",
    r"\[ (A(t) B(t))' = A'(t) B(t) + B'(t) A(t) \]",
    r"For the matrices $a$ and $b$, \[ e^{a+b} = e^b + e^b a + \frac12 e^b a^2 + \cdots \]",
    r"For the inertia matrix $I$ and a matrix $R$, \[ I R = R I \]",
    r"For complex $z$, \[ (z^2)^{1/2} + z = 2z \]",
    r"\[ \sqrt{x^2} = 0 + x + \cdots \]",
    r"\[ 1 - 1 + 1 - 1 + \cdots = 0 + 0 + \cdots \]",
    r"\[ n + (n-2) + \cdots + 1 = \frac{n(n+1)}{2} \]",
    r"\[ \sum_{n=1}^\infty c_n x^n = \sum_{n=0}^\infty c_n x^n \]",
    r"\[ n + O(n) - O(n) = n + O(1) \]",
    r"\[ x^2 = 4 \] Then \[ \frac{d}{dx} x^2 + x^2 = 4 \]",
    r"\[ \frac{dy}{dx} = 2x \] \[ \frac{dy}{dt} = 2x \]",
    r"Let $L(q, t) = q^2 t$. Then \[ \frac{dL}{dt} = q^2 \]",
    r"It is false that $E[X] = 1$. Then \[ y = 2 E[X] = 2 \]",
    r"We have $E[X] = 1$. Now let $X$ be normal. Then \[ y = 2 E[X] = 2 \]",
    r"Solve $\sin x = \cos x$. Then \[ y = \sin x + \cos x = 2 \cos x \]",
    r"Let $a_i \sim N(0, 1)$. Then \[ \sum_{i=1}^n Var(X_i + a_i) = \sum_{i=1}^n Var(X_i) \]",
    r"\[ x^2 > 4 \] \[ x > 2 \]",
    r"Let $x_n = 2n$ be the last point. Then \[ \sum_{i=1}^n x_i = n(n+1) \]",
    r"There is an index with $x_j = y_j + 1$. Then \[ \sum_{i=1}^n x_i = \sum_{i=1}^n y_i + n \]",
    r"We use the weighted mean. \[ \sum_{i=1}^n (x_i - \bar x) = 0 \]",
    r"Let $a, b, c, d > 0$. \[ \left(\sum_{cyc} a\right)^2 = \sum_{cyc} a^2 + 2 \sum_{cyc} ab \]",
    r"\[ \sum_{i=1}^n x_i^T \sum_{j=1}^n y_j = n \sum_{i=1}^n x_i^T y_i \]",
    r"\[ \operatorname{Var}\left(\sum_{i=1}^n X_i\right) = n \sum_{i=1}^n \operatorname{Var}(X_i) \]",
    r"\[ \mathbb{E}[p(x|z) z] = p(x|z) \mathbb{E}[z] \]",
    r"\[ \mathbb{E}_p[x + y] = \mathbb{E}_p[x] + \mathbb{E}_q[y] \]",
    r"\[ \frac{\partial}{\partial \theta} (\theta \mathbb{E}_\theta[X]) = \mathbb{E}_\theta[X] \]",
    r"\[ \mathcal{L}^{-1}\{F(s) G(s)\} = \mathcal{L}^{-1}\{F(s)\} \mathcal{L}^{-1}\{G(s)\} \]",
    r"Let $p = r$ and $q = r$. Then \[ (p - q) u = (q - p) v \]",
    r"Suppose \[ (1 - t)^2 + 1 = (1 + t)^2 + 1 = t^2 - 2t + 2 \]",
]
INNOCENT = [
    r"Find $x$ such that $\int_0^x t \, dt = x^2$.",
    r"Find the solutions of \[ x^2 + xy = x(x - y) \]",
    r"The slope is $\frac{d}{dx} x^3 = 3x$ at the origin.",
    r"A student claims that $\frac{d}{dx} e^{x^2} = e^{x^2}$.",
    r"Suppose \[ 3 \cdot 4 + 2 \cdot 5 = 2 \cdot 10 \]",
    r"To approximate, \[ \frac{98}{103} \cdot 2 = \frac{196}{103} = \frac{200}{100} \]",
    r"\[ x - y + 1 = y - x - 1 \]",
    r"\[ \frac{d}{dx} |x + 100| x = -2x - 100, \quad x < -100 \]",
    r"\[ 2^{10} = 1000 \]",
    r"\[ 200 + 10\% = 220 \]",
    r"\[ n^2 + n + O(n) = n^2 + O(n) \]",
    r"\[ 2(1 + 2 + 4 + \cdots) = 2 + 4 + 8 + 16 + \cdots \]",
    r"\[ \sum_{cyc} a^2 b + b^2 a = (a+b+c)(ab+bc+ca) - 3abc \]",
    r"\[ \sum_{n \ge 0} \sum_{k \ge 0} \binom{k}{n-k} x^n = \sum_{k \ge 0} \sum_{n \ge 0} \binom{k}{n-k} x^n \]",
    r"\[ \mathcal{L}\{e^{-a|t|}\} = \frac{2a}{a^2 - s^2} \]",
    r"\[ x = \frac{-b + \sqrt{b^2 - 4ac}}{2a} \] The other one is \[ x = -\frac{b + \sqrt{b^2 - 4ac}}{2a} \]",
    r"\begin{align} \vec a \times \vec b &= 5 c u - c v + w \\ \vec b \times \vec a &= -5 c u + c v - w \end{align}",
    r"Let $f(u, v) = (u + v)^2$. Then \[ \frac{\partial f}{\partial a} = 2 (u + v) \frac{\partial u}{\partial a} \]",
]


@pytest.mark.parametrize(("text", "right", "slip"), PAIRS)
def test_a_link_is_confirmed_and_its_slip_is_found(audited, text, right, slip):
    true, false = (audited(text.replace("@", x), timeout=8)[-1] for x in (right, slip))
    assert (true.status, false.status) == ("confirmed", "wrong")


@pytest.mark.parametrize("text", TRUE)
def test_confirmed(statuses, text):
    assert "confirmed" in statuses(text, timeout=60).split()


@pytest.mark.parametrize("text", NEVER_CONFIRMED)
def test_never_confirmed(statuses, text):
    assert "confirmed" not in statuses(text).split()


@pytest.mark.parametrize("text", INNOCENT)
def test_no_alarm(statuses, text):
    assert "wrong" not in statuses(text).split()


def test_a_range_beside_a_closed_form_hides_no_slip(audited):
    formula = r"\[ \sum_{n=0}^\infty n x^n = \frac{x}{(1 %s x)^2}, \quad |x| < 1 \]"
    assert [audited(formula % sign)[0].status for sign in "-+"] == ["confirmed", "wrong"]


def test_a_slip_that_is_carried_on_raises_one_alarm(audited):
    wrong = r"\frac{a^2 + 3ab + b^2}{c^2}"
    lines = [r"Let $s = a + b$ and $u = s/c$.", rf"Then \[ (s/c)^2 = {wrong} \]", rf"In short, \[ u^2 = {wrong} \]"]
    *_, first, copy = audited("\n".join(lines))
    assert (first.status, copy.status, copy.reason) == ("wrong", "unconfirmed", "has the same slip as line 2")
