"""More of a first course, beside the bundled set."""

from workbench import Paper, step

paper = Paper("course", integers="n", reals="x, y")

with paper.result("factor", "2x^3 - 8x = 2x(x - 2)(x + 2)") as proof:
    proof.chain("2x^3 - 8x", step("= 2x(x^2 - 4)", "1"), step("= 2x(x - 2)(x + 2)", "2"))

with paper.result("expand", "(x + 2y)^2 - (x - y)^2 = 6x y + 3y^2") as proof:
    proof.chain(
        "(x + 2y)^2 - (x - y)^2", step("= x^2 + 4x y + 4y^2 - (x^2 - 2x y + y^2)", "1"), step("= 6x y + 3y^2", "2")
    )

with paper.result("roots", "x^2 = 3x iff x = 0 or x = 3") as proof:
    proof.chain("x^2 = 3x", step("iff x(x - 3) = 0", "1"), step("iff x = 0 or x = 3", "2"))

with paper.result("inequality", "5 - 2x < 11 iff x > -3") as proof:
    proof.chain("5 - 2x < 11", step("iff -2x < 6", "1"), step("iff x > -3", "2"))

with paper.result("interval", "x^2 < 4 iff -2 < x < 2") as proof:
    proof.chain("x^2 < 4", step("iff abs(x) < 2", "1"), step("iff -2 < x < 2", "2"))

with paper.result("square", "x^2 + 6x + 5 = (x + 3)^2 - 4") as proof:
    proof.chain("x^2 + 6x + 5", step("= x^2 + 6x + 9 - 4", "1"), step("= (x + 3)^2 - 4", "2"))

with paper.result("system", "x + y = 5 and x - y = 1 iff x = 3 and y = 2") as proof:
    proof.chain("x + y = 5 and x - y = 1", step("iff 2x = 6 and y = 5 - x", "1"), step("iff x = 3 and y = 2", "2"))
