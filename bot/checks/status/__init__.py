"""Failures that do not reach the caller."""
