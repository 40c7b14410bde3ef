"""From runs to defects: what went wrong, on which smallest input, and how the sibling paths fare."""
