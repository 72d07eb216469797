"""spaCy's parses, which the classic engines share."""
