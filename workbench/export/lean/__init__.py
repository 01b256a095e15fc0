"""Proofs for plain Lean 4. `templates/` holds a checker of certificates, with its proof, that each file starts with."""
