"""Work over many dumps: suites of checks, and the workers that run them."""
