"""Errors, limits, files, graph algorithms and the start of clingo: what every layer uses."""
