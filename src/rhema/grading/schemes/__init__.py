"""Mark schemes: parsing their text, and scoring the criteria that need no model."""
