"""Python: bugs of the language, and of PyPTO kernels."""
