"""Tiling structs: what the host writes against what the kernel reads."""
