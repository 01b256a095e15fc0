"""The proofs from which the release made the report and the worksheets in this folder."""

from itertools import product

from workbench import Paper, step

paper = Paper("old", "One result of each kind", integers="m, n", reals="x")
paper.define("half(t) = t/2")
paper.opaque("edges(n)")
paper.opaque("free(n)")
paper.cite("handshake", "edges(n) = half(n(n - 1))", assume="n >= 1", source="Any book on graphs")

with paper.result("square", "x^2 + 6x + 10 > 0") as proof:
    proof.chain("x^2 + 6x + 10", step("= (x + 3)^2 + 1", "1"), step("> 0", "2"))

with paper.result("odd-numbers", "sum(k, 1, n, 2k - 1) = n^2", assume="n >= 0") as proof:
    proof.induction("n")
    proof.case("n = 0")
    proof.case("n >= 1").chain(
        "sum(k, 1, n, 2k - 1)",
        step("= sum(k, 1, n - 1, 2k - 1) + 2n - 1", "1"),
        step("= (n - 1)^2 + 2n - 1", "2"),
        step("= n^2", "3"),
    )

with paper.result("graph", "edges(n + 1) - n = edges(n)", assume="n >= 1") as proof:
    proof.use("handshake")
    proof.use("handshake", n="n + 1")
    proof.chain("edges(n + 1) - n", step("= n(n + 1)/2 - n", "1"), step("= edges(n)", "2"))

paper.erratum("cited-value", "edges(n) >= n", assume="n >= 1", witness={"n": 2}, repair="graph")
paper.erratum("chosen-value", "free(n) <= free(n + 1)", witness={"n": 0, "free(0)": 1, "free(1)": "1/2"})
paper.erratum("undefined", "x/x = 1")

matrices = paper.matrices(A="m × n", B="n × m", P="n × n", S="n × n", u="2 × 1")

with matrices.result("projection", "(I(n) - B A)(I(n) - B A) = I(n) - B A", assume="A B = I(m)") as proof:
    proof.chain("(I(n) - B A)(I(n) - B A)", step("= I(n) - 2 B A + B A B A", "1"), step("= I(n) - B A", "2"))

matrices.result("blocks", "[I(m), A; O, P] [I(m), -A S; O, S] = [I(m), O; O, I(n)]", assume="P S = I(n)")

with matrices.result("trace", "tr(A B) = tr(B A)", at={"m": 1, "n": 2}) as proof:
    proof.chain("tr(A B)", step("= total(A ⊙ B^T)", "1"), step("= tr(B A)", "2"))

matrices.result("length", "tr(u u^T) >= 0", at={})


def zeros_and_ones():
    for a, b, c, d in product((0, 1), repeat=4):
        yield {"n": 2, "P": [[a, b], [c, d]]}


matrices.result("nullity", "rank(P) + rank(kernel(P)) = n", instances=zeros_and_ones, sizes="2 × 2, of 0 and 1")
matrices.erratum("commuting", "P S = S P", witness={"P": [[0, 1], [0, 0]], "S": [[1, 0], [0, "1/2"]]})
