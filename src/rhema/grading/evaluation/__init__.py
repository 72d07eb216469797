"""Evaluation of the grader against teachers' marks."""
