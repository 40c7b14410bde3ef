"""Loads skills and pairs them with hunks."""
