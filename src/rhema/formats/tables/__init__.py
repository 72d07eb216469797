"""CSV and spreadsheet files as rows of text."""
