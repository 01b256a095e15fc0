"""Papers, their results and steps, and how these are verified."""
