"""Stage 4: from a link with calculus, matrices or expectations to plain comparisons of numbers."""
