"""Reasoning about symbolic sizes: `prover` answers questions, and `manager` builds up what is known."""
