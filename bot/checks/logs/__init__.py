"""Log messages that do not say what happened."""
