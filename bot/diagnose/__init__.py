"""Failed builds and issue reports."""
