"""Changes live FX graphs. Only `logicmatch.fx` imports this folder, as it needs torch."""
