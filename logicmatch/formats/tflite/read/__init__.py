"""Reads a .tflite file into a graph."""
