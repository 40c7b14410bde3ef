"""Indexes and lengths that leave an array."""
