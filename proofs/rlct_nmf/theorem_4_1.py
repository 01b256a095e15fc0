"""Theorem 4.1 is cited. That its four branches define one function is algebra."""

from .setting import paper

BALANCED = "I + K_0 <= J + K and J + K_0 <= I + K and K + K_0 <= I + J"
TALL, WIDE, SATURATED = "I + K_0 > J + K", "J + K_0 > I + K", "K + K_0 > I + J"
QUADRATIC = "2(K + K_0)(I + J) - (I - J)^2 - (K + K_0)^2"

with paper.result(
    "theorem-4.1-branches",
    f"""({BALANCED} or {TALL} or {WIDE} or {SATURATED})
    and ({TALL} implies not ({WIDE} or {SATURATED}))
    and ({WIDE} implies not ({SATURATED}))""",
    integers="I, J, K, K_0",
    assume=["I >= 1", "J >= 1", "0 <= K_0 <= K", "K_0 <= I", "K_0 <= J"],
    title="The branches of Theorem 4.1",
    why="""Exactly one of the four applies: the first is where the others fail, and no two of those meet. Each gives
    λ_MF the value that the paper prints.""",
) as branches:
    with branches.case(BALANCED, "Case 1") as balanced:
        balanced.fact(f"even(I + J + K + K_0) implies λ_MF(I, J, K, K_0) = ({QUADRATIC})/8")
        balanced.fact(f"odd(I + J + K + K_0) implies λ_MF(I, J, K, K_0) = ({QUADRATIC} + 1)/8")
    branches.case(TALL, "Case 2").fact("λ_MF(I, J, K, K_0) = (K J - K K_0 + I K_0)/2")
    branches.case(WIDE, "Case 3").fact("λ_MF(I, J, K, K_0) = (K I - K K_0 + J K_0)/2")
    branches.case(SATURATED, "Case 4").fact("λ_MF(I, J, K, K_0) = I J/2")
