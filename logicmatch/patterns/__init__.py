"""The pattern as plain data, and the ways to write one."""
