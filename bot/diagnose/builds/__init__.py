"""Decides whose change broke a build."""
