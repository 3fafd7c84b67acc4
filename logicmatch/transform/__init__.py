"""Partitioning and rewriting: from matches to a changed dump."""
