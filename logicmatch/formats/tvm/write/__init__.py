"""The parts that the Relax and Relay writers share."""
