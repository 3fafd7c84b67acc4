"""Looks, with no model, for a small ONNX graph on which a rule is wrong. Start at `search.py`."""
