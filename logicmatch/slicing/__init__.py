"""Slices a graph to the ops that could match, and states those as facts for an engine."""
