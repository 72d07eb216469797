"""Labelled short-answer corpora."""
