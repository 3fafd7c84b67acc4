"""Writes MLIR, by patching the dump's text."""
