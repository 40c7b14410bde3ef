"""Batch review of past commits."""
