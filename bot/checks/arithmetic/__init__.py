"""Integers that overflow, wrap below zero or divide by zero."""
