"""What the Relax and Relay writers share."""
