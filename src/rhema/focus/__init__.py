"""The words of an answer that answer its question."""
