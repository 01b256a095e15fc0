"""Proofs as files that other systems check: SymPy scripts and Lean theorems."""
