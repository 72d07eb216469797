"""View models for the HTML templates."""
