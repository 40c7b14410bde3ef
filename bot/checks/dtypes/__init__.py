"""Data types, wherever an operator states them."""
