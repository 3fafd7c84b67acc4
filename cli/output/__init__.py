"""The text, JSON and XML that the commands print."""
