"""Whose process this is. As a library, logicmatch must leave its caller's process as it found it."""

is_ours = False
"""Whether the process runs the `logicmatch` command, and nothing else."""
