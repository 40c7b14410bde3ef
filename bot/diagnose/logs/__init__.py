"""Reads build and test logs into failures. Nothing here knows the repository."""
