"""Unknown dimensions and ranks in shape inference."""
