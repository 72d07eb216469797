"""Text extraction from Word, OpenDocument, PDF, HTML and Markdown files."""
