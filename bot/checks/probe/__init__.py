"""Rules that run the tiling and show the input on which it fails."""
