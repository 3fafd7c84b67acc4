"""Runs suites of checks over many dumps, for `verify`."""
