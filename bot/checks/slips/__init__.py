"""Slips of copying and pasting."""
