"""Pointers that may be null where they are used."""
