"""Tactics for the elementary functions and their derivatives."""
