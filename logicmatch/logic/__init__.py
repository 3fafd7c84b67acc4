"""Facts, the compiler from patterns to rules, and the engines that run them."""
