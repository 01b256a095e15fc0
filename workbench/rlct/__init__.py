"""Real log canonical thresholds of matrix factorization."""
