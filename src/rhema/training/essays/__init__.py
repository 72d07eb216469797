"""Training of the essay models."""
