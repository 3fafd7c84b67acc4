"""Splits and reads logs: texts that hold several dumps among other lines."""
