"""Holds the claims of an issue report against the code."""
