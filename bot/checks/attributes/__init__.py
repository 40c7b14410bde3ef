"""Attributes, inputs and outputs, wherever an operator declares them."""
