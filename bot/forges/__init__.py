"""Thin forge adapters and the one publisher above them."""
