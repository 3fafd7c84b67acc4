"""Compares graphs: two of them for `diff`, and the states of a log for `passes`."""
