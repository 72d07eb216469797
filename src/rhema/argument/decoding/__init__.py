"""The integer program that selects a graph from scores, its constraints and its solver."""
