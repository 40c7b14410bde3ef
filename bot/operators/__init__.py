"""Facts about one operator: its files, contracts and tiling keys."""
