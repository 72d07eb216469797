"""Essay input and output."""
