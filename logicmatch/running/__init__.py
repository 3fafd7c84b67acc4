"""Runs two ONNX models in onnxruntime on made-up inputs, and compares their numbers. `runner.py` is the door."""
