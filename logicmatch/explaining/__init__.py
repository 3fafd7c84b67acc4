"""Explains why a pattern does not match: clingo finds the nearest misses, which are then put into words."""
