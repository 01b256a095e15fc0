"""Sums, matrices and expectations of any size: each lemma comes down to a claim about numbers at one index."""
