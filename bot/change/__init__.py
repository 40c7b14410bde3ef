"""Diffs, hunks and read-only snapshots of a repository."""
