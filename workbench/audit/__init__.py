"""Checking a document as it stands, in five stages: extract, interpret, context, decide and explain."""
