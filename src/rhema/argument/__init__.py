"""The argument of an essay."""
