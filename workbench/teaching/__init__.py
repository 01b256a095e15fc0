"""Derivations for people who are learning them: walks, worksheets and notebooks."""
