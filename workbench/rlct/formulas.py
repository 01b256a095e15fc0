"""Closed forms for real log canonical thresholds, in the notation that `Scope.define` and `Scope.expression` read.

The truth is an M × N matrix of rank r and non-negative rank H_0, whose factors have ranks a and b. The model's inner
dimension is H. For H_0 >= 1, each upper bound needs true factors in the interior of the domain.
"""

# Aoyagi and Watanabe's threshold for factorizing an I × J matrix of rank K_0 with inner dimension K.
MATRIX_FACTORIZATION = """
    λ_MF(I, J, K, K_0) =
        if(I + K_0 > J + K, (K J - K K_0 + I K_0)/2,
        if(J + K_0 > I + K, (K I - K K_0 + J K_0)/2,
        if(K + K_0 > I + J, I J/2,
        (2 (K + K_0)(I + J) - (I - J)^2 - (K + K_0)^2 + mod(I + J + K + K_0, 2))/8)))
    for I >= 1, J >= 1, 0 <= K_0 <= K, K_0 <= I, K_0 <= J
"""

# The same, and 0 where a matrix has no entries: that is the paper's convention (78), not Theorem 4.1. It needs λ_MF.
WITH_EMPTY_MATRICES = """
    λ_tilde(I, J, K, K_0) = if(I = 0 or J = 0 or K = 0, 0, λ_MF(I, J, K, K_0))
    for 0 <= K_0 <= K, K_0 <= I, K_0 <= J
"""

# The threshold of non-negative matrix factorization is at most this when H = H_0.
BOUND_AT_TRUE_DIMENSION = "H_0 (M + N - H_0)/2"

# Lemma 4.1: the threshold when the truth is the zero matrix, (21) under a positive prior and (22) under Gamma priors.
ZERO_TRUTH = "λ_null(M, N, H) = H min(M, N)/2 for M >= 1, N >= 1, H >= 0"
ZERO_TRUTH_GAMMA = """
    λ_null_Gam(M, N, H, φ_U, φ_V) = H min(M φ_U, N φ_V)/2
    for M >= 1, N >= 1, H >= 0, φ_U > 0, φ_V > 0
"""

_SIZES = "M >= 1, N >= 1, 0 <= H_0 <= H, H_0 <= M, H_0 <= N"
_RANKS = "0 <= r <= a <= H_0, r <= b <= H_0, a + b - H_0 <= r"

# (13), the bound of Theorem 3.1.
MAIN_BOUND = f"λ_main(M, N, H, H_0) = ((H - H_0) min(M, N) + H_0 (M + N - H_0))/2 for {_SIZES}"

# (19), the bound of Corollary 3.2, under Gamma priors with shapes φ_U and φ_V.
GAMMA_BOUND = f"""
    λ_Gam(M, N, H, H_0, φ_U, φ_V) = ((H - H_0) min(M φ_U, N φ_V) + H_0 (M + N - H_0))/2
    for {_SIZES}, φ_U > 0, φ_V > 0
"""

# (125), the bound that the paper improves on.
EARLIER_BOUND = f"λ_prev(M, N, H, H_0) = ((H - H_0) min(M, N) + H_0 (M + N - 2) + mod(H_0, 2))/2 for {_SIZES}"

# (130), for known ranks. It needs λ_tilde.
KNOWN_RANKS_BOUND = f"""
    λ_ranks(M, N, H, H_0, r, a, b) =
        ((H - H_0) min(M, N) + M N - (M - a)(N - b))/2 + λ_tilde(M - a, N - b, H_0 - a - b + r, 0)
    for {_SIZES}, {_RANKS}
"""

# Ours, and unrefereed: the threshold at the interior zero that splits one true component into H - H_0 + 1 equal parts.
# It needs λ_tilde.
SHARPER_BOUND = f"""
    λ_split(M, N, H, H_0, r, a, b) = (M N - (M - a)(N - b))/2 + λ_tilde(M - a, N - b, H - a - b + r, 0)
    for {_SIZES}, H_0 >= 1, {_RANKS}
"""

# Corollary 3.1, for a threshold t and n observations: the leading term of the expected generalization error in (14),
# and what the free energy adds to n S_n in (15). The notation has no logarithm, so L stands for log n.
GENERALIZATION_ERROR = "G(t, n) = t/n for n >= 1"
FREE_ENERGY = "F(t, L) = t L for L >= 0"

# Each definition, after those that it needs.
DEFINITIONS = (
    MATRIX_FACTORIZATION,
    WITH_EMPTY_MATRICES,
    ZERO_TRUTH,
    ZERO_TRUTH_GAMMA,
    MAIN_BOUND,
    GAMMA_BOUND,
    EARLIER_BOUND,
    KNOWN_RANKS_BOUND,
    SHARPER_BOUND,
    GENERALIZATION_ERROR,
    FREE_ENERGY,
)
