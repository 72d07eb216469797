"""Paragraphs, sentences, words and language."""
