"""Non-negative matrix factorization with symmetric manifold regularization."""
