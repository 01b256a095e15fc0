"""Proofs as scripts that need only SymPy. Each script ends with a copy of `checks.py`."""
