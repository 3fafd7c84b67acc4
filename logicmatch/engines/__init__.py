"""The engines that run compiled rules, clingo and pyDatalog, and the oracles that they ask."""
