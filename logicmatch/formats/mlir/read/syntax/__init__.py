"""Parses the text of one MLIR op: its tokens, attributes and types."""
