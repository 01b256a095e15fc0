"""Closed forms for real log canonical thresholds, in the notation that `Scope.define` and `Scope.expression` read.

The truth is an M × N matrix of rank r and non-negative rank H_0, whose factors have ranks a and b. The model's inner
dimension is H.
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

# The same, taken to be 0 where a matrix has no entries. It needs λ_MF.
WITH_EMPTY_MATRICES = """
    λ_tilde(I, J, K, K_0) = if(I = 0 or J = 0 or K = 0, 0, λ_MF(I, J, K, K_0))
    for 0 <= K_0 <= K, K_0 <= I, K_0 <= J
"""

# The threshold of non-negative matrix factorization is at most this when H = H_0.
BOUND_AT_TRUE_DIMENSION = "H_0 (M + N - H_0)/2"
