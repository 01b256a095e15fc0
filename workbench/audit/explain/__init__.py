"""Stage 6: the findings as a page, and as a proof file to carry on from."""
