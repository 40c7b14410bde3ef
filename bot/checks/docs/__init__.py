"""Comments, pages and samples against the code that they describe."""
