"""Reads HLO text into a graph."""
