"""View models for the desk's pages."""
