"""Short answers graded against references."""
