"""A model of what the CANN SDK gives to tiling code."""
