"""Compiles a pattern to rules, and spells them as ASP or as Datalog."""
