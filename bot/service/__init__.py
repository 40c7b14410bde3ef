"""Webhooks and chat commands."""
