"""Stored marking projects and the operations on them, independent of HTTP."""
