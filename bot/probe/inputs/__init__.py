"""What to run an operator on: valid inputs first, then their boundaries."""
