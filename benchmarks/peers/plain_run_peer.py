"""Loads an ONNX model in onnxruntime, and runs it once on ones. usage: plain_run_peer.py MODEL."""

import json
import sys

import numpy
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
outputs = session.run(None, {given.name: numpy.ones((2, 3), "int64") for given in session.get_inputs()})
print(json.dumps({"answer": len(outputs)}))
