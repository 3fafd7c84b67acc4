"""grep for the graphs inside ML compilers."""
