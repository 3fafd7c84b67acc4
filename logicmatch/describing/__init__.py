"""Describes one dump: the figures of `stats`, and the ops around a value that `show` prints."""
