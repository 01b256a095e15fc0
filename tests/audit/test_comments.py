"""Comments that declare, define, assume and ignore."""

import pytest

from workbench import InputError


def test_inequalities_go_to_the_prover(statuses):
    assert statuses(r"\[ n^2 \ge n \]") == "unconfirmed"
    assert statuses("% workbench: integers n\n" r"\[ n^2 \ge n \]") == "confirmed"
    assert statuses("<!-- workbench: reals x; assume x >= 1 -->\n" r"$$x^2 \ge x$$", ".md") == "confirmed"


def test_a_witness_meets_the_hypotheses(audited):
    (link,) = audited("% workbench: integers n; assume n \\ge 3\n" r"\[ n^2 \ge 4n \]")
    assert (link.status, link.witness, link.values) == ("wrong", {"n": "3"}, ("9", "12"))


def test_conditions_are_not_wrong(statuses):
    text = "% workbench: integers n\n" r"If $n > 4$ or $n^2 < 2$, stop. Suppose that \[ n^2 < 9. \]"
    assert statuses(text) == "unconfirmed unconfirmed unconfirmed"


def test_definitions(statuses):
    head = "% workbench: reals a, b; define s = a + b, f(t) = t^2\n"
    assert statuses(head + r"\[ f(s) = a^2 + 2ab + b^2 \]") == "confirmed"
    assert statuses(head + r"\[ f(s) = 4ab \]") == "wrong"
    assert statuses(head + "% workbench: forget s\n" r"\[ s - a = b \]") == "unconfirmed"


def test_a_case_lasts_until_the_next(statuses):
    lines = ["% workbench: reals x; case x > 0", "$|x| = x$", "% workbench: case x < 0", "$|x| = -x$"]
    assert statuses("\n".join([*lines, "% workbench: case", "$|x| = -x$"])) == "confirmed confirmed unconfirmed"


def test_sorts_settle_the_reading(statuses):
    assert statuses("% workbench: reals A, B\n$AB = BA$") == "confirmed"
    assert statuses("% workbench: matrices a, b\n$ab = ba$") == "unconfirmed"
    assert statuses("% workbench: functions g\n$g(a+b) = ga + gb$") == "unconfirmed"


def test_a_link_with_no_value_under_the_hypotheses_is_not_confirmed(statuses):
    assert statuses("% workbench: reals x; assume x = 0\n" r"\[ \frac{1}{x} = 5 \]") == "unconfirmed"


def test_ignore(statuses):
    slip = r"\[ (a+b)^2 = a^2+b^2 \]"
    assert statuses(f"% workbench: ignore\n{slip}\n\nAnd {slip} % workbench: ignore on purpose") == "skipped skipped"
    assert statuses(f"% workbench: ignore\n$x = 1$\n\n\\section{{B}}{slip}") == "skipped wrong"


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("asume x > 0", "no directive"),
        ("assume x >", "expected"),
        ("assume x > 1, x < 0", "contradict"),
        ("define a = b, b = a + 1", "its own definition"),
    ],
)
def test_a_bad_comment_is_an_error_at_its_line(audited, comment, cause):
    with pytest.raises(InputError, match=f"paper.tex:2: .*{cause}"):
        audited(f"\n% workbench: {comment}\n$x = 1$")
