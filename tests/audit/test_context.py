"""What the text around a link supposes, defines and concludes."""

import pytest

SLIP = r"\[ (p+q)^2 = p^2 + 3pq + q^2. \]"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Let $t > 0$.\n" r"Then \[ \frac{t}{1 + t} \le t \]", [1]),
        ("For $x > 1$ and\n" r"$y > 1$, \[ xy + 1 > x + y \]", [2, 1]),
        ("Assume that $ad - bc = 1$.\n" r"Then \[ a(b + d) - b(a + c) = 1 \]", [1]),
        ("The graph of $f(x) = x^3$ has\n" r"\[ f'(2) = 12 \]", [1]),
        ("\\begin{align} 3x + 4y &= y + 6 \\\\\n x + y &= 2 \\end{align}", [1]),
        ("\\[ uv + u = 3 \\label{one} \\] \\section{Next}\n" r"By \eqref{one}, \[ 2uv + 2u = 6 \]", [1]),
        ("% workbench: reals x; assume x > 1\n" r"\[ x^2 > x \]", [1]),
        (r"For a symmetric matrix $S$, \[ (u + v)^T S (u + v) = u^T S u + 2 u^T S v + v^T S v \]", []),
        (r"Here $\bar x$ is the mean. So \[ \sum_{i=1}^n (x_i - \bar x) = 0 \]", []),
        (r"The graph of $f(x) = x |x|$ has \[ f'(0) = 0 \]", [1]),
        (r"With $q = 1 - p$, \[ \frac{d}{dp} (pq) = 1 - 2p \]", [1]),
        (r"Let $c = k^2$. Then \[ \sum_{k=1}^n c = \frac{n(n+1)(2n+1)}{6} \]", [1]),
    ],
)
def test_a_finding_names_what_it_rests_on(audited, text, lines):
    link = audited(text, timeout=60)[-1]
    assert (link.status, [x.line for x in link.assumptions]) == ("confirmed", lines)


@pytest.mark.parametrize(
    "text",
    [
        r"If $t > 0$, stop. Otherwise \[ |t| = t \]",
        r"Let $t > 0$. \section{Next} \[ |t| = t \]",
        r"Let $t > 0$. Now let $t < 0$. Then \[ |t| = t \]",
        r"Suppose $t > 0$ or $t < -1$. Then \[ |t| = t \]",
        r"Equality needs $a = b$. \begin{align} y &= (a-b)(a+2b) \\ &= (a-b)(a+3b) \end{align}",
        r"We claim $y = 2x + 2$. Much later, and at last, $y = 2(x + 1)$",
        r"Put $\mu^{(1)} = \mu$. Then \[ \lambda^{(1)} - \lambda = 0 \]",
    ],
)
def test_what_is_out_of_force_confirms_nothing(audited, text):
    assert audited(text)[-1].status != "confirmed"


@pytest.mark.parametrize(
    "text",
    [
        "If $t > 0$ we stop, and otherwise @.",
        "We have @ for $t < 0$, and $t^3 = 1$ for $t > 0$.",
        "If $t < 0$ then @, and if $t > 0$ we stop.",
        "We have @ except when $t > 0$.",
        "We no longer assume $t > 0$. Then @.",
        "Suppose $t > 0$. This is a contradiction. Hence @.",
        "Suppose first that $t > 0$. That was easy. In the other case, @.",
        "Suppose $t > 0$. That was easy. Now suppose $t + s^2 < 0$. Then @.",
        "Let $t > 0$. That was easy. Now let $t$ be negative. Then @.",
        r"Let $t > 0$. That was easy. For all $s, t \in \mathbb{R}$, @.",
    ],
)
def test_a_supposition_does_not_reach_another_case(statuses, text):
    assert "confirmed" not in statuses(text.replace("@", "$|t| = t$"), timeout=60).split()


def test_each_clause_has_its_own_supposition(audited):
    links = audited("We have $|t| = -t$ for $t < 0$, and likewise $|t| = t$ for $t > 0$.", timeout=60)
    assert [[x.text for x in link.assumptions] for link in links[::2]] == [["t < 0"], ["t > 0"]]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f(x) = \ln x$. Then \[ f'(-1) = -1 \]",
        r"Let $f(x) = \begin{cases} x + x^2 \sin(1/x) & x \ne 0 \\ 0 & x = 0 \end{cases}$. Then \[ f'(0) = 0 \]",
        r"With $q = 1 - p$, \[ \frac{d}{dp} (pq) = q \]",
        r"\[ \frac{d}{dp} (pq) = q, \] where $q = 1 - p$.",
        r"Put $w = e^t$ and $a = 2w$. Then \[ \int_0^1 a t \, dt = a \int_0^1 t \, dt \]",
        r"The rate $k$ depends on $t$. Then \[ \int_0^1 k t \, dt = \frac{k}{2} \]",
        r"Let $c = k^2$. Then \[ \sum_{k=1}^n c k = c \sum_{k=1}^n k \]",
        "% workbench: define c = k^2\n" r"\[ \sum_{k=1}^n c k = c \sum_{k=1}^n k \]",
        r"Let $s = X^2$. Then \[ E[sX] = s E[X] \]",
        r"Let $u$ be a random variable. Then \[ \operatorname{Var}(X + u) = \operatorname{Var}(X) \]",
        r"Take a not necessarily symmetric matrix $S$. Then \[ x^T S y = y^T S x \]",
        r"For a symmetric matrix $S$ it is easy. Now take any matrix $S$. Then \[ x^T S y = y^T S x \]",
        r"The matrix $S$ is similar to a symmetric matrix. Then \[ x^T S y = y^T S x \]",
        r"Here $\bar x$ is the geometric mean. So \[ \sum_{i=1}^n (x_i - \bar x) = 0 \]",
        r"Here $\bar x$ is the mean of the squares. So \[ \sum_{i=1}^n (x_i - \bar x) = 0 \]",
    ],
)
def test_what_the_text_makes_false_is_not_confirmed(statuses, text):
    assert "confirmed" not in statuses(text, timeout=60).split()


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("It is not hard to see that" + SLIP, "small-edit"),
        ("The squared error is" + SLIP, "small-edit"),
        ("We need to compute" + SLIP, "small-edit"),
        (SLIP[:-4] + r"\] % this is wrong", "small-edit"),
        (r"Assume that $ad - bc = 1$. Then \[ a(b + d) - b(a + c) = 0 \]", "contradicts"),
        (r"\[ 2x + 3 = 7 \implies x = 5 \]", "no-solution"),
        (r"\begin{align} 3x + 1 &= x + 7 \\ x &= 4 \end{align}", "no-solution"),
        (r"\begin{align} (e^t)^2 - 2c e^t - 1 &= 0 \\ e^t &= c \pm \sqrt{c^2 - 1} \end{align}", "no-solution"),
        (r"Let $f(x) = x^2 - 4x$. Then $f'(x) = 0$ when $x = 4$.", "no-solution"),
        (r"The curve $y = x^3 + 2x$ has the slope \[ y' = 3x^2 + 2x \]", "substitution"),
        (r"Let $t > 0$. Then \[ (1 + t)^2 \le 1 + 2t \]", "hypotheses"),
        (r"The cost is $3^j (n / 2^j) = (3/2)^j$.", "stray-letter"),
        (r"Recall \[ \sum_{k=0}^n r^k = \frac{1 - r^n}{1 - r} \]", "closed-form"),
    ],
)
def test_the_rule_by_which_a_link_is_wrong(audited, text, rule):
    link = audited(text, timeout=60)[-1]
    assert (link.status, link.as_json()["rule"]) == ("wrong", rule)


@pytest.mark.parametrize(
    "text",
    [
        "It is not true that" + SLIP,
        "A common error is" + SLIP,
        "We do not have" + SLIP,
        r"Let $\phi$ be the golden ratio. \begin{align} y &= \phi^n (\phi + 1) \\ &= \phi^n \phi^2 \end{align}",
        r"\[ a \cos(-2k) + b \sin(-2k) = a \cos(2k) + b \sin(2k). \] Therefore $b = 0$.",
        r"Let $t > 0$. For small enough values, \[ (1 + t)^2 \le 1 + 3t \]",
        r"\begin{align} 2x + y &= 1 \\ y &= 3x \end{align}",
        r"$x + y = 3$ when $x = 1$.",
        r"$x^2 = 2$ gives $x = 1.414$.",
    ],
)
def test_no_alarm(statuses, text):
    assert "wrong" not in statuses(text)


def test_a_slip_that_a_definition_hides_is_a_warning(audited):
    text = r"Let $m = \frac{a + b}{2}$. Then \[ (a + b - 2m + c)^2 = (a + b - 2m)^2 + c (a + b - 2m) + c^2 \]"
    link = audited(text, timeout=60)[-1]
    assert (link.status, link.is_warning) == ("unconfirmed", True)
