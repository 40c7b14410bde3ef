"""Tiling keys: the host against the kernel's dispatch."""
