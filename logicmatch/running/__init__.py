"""Runs two ONNX models in onnxruntime on made-up inputs, and compares their numbers. Start at `runner.py`."""
