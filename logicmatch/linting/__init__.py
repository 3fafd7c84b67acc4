"""`lint`: waste and hazards in a graph, and their fixes."""
