"""The pipeline from a change to a report."""
