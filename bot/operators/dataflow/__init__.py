"""Where an operator's integers come from, and how large a legal input makes them."""
