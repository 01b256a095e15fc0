"""The bundled proofs."""

FOLDERS = ("rlct_nmf", "smnmf", "classics", "first_year", "tutorial")  # one for each paper, in the report's order
