"""Loads graphs from paths, folders, pass logs and live objects."""
