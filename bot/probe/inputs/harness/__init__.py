"""A model of the unit tests' harness, which records each case instead of running it."""
