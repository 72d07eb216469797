"""Training of the answers models."""
