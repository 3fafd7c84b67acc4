"""Why a pattern does not match: the nearest misses, found by clingo and put into words."""
