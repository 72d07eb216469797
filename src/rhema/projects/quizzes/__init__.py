"""A project's quiz: its setup, its predictions, and the teacher's marks."""
