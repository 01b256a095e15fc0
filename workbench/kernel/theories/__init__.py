"""The operators, a theory a file: the records of its operators, and its laws, each with its reason."""
