"""The graph that every format is read into: its ops, values, constants, sizes and edits."""
