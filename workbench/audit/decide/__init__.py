"""Stage 5: whether each link is confirmed, wrong or neither. Values come from the kernel, proofs from the prover."""
