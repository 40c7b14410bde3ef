"""Mistakes that any C++ code can make."""
