"""Runs tiling code on boundary inputs, by interpreting it. Nothing is compiled or run natively."""
