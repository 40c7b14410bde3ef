"""Calls against the signatures that they will meet once a change is merged."""
