"""Values that are read before anything sets them."""
