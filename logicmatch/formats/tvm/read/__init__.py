"""Code that the readers of Relax and Relay share."""
