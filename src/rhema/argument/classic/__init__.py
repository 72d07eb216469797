"""Persing & Ng's (2016) argument mining system. Sections, tables and equations are those of their paper."""
