"""Third step: from lines and tables to headings, paragraphs, list items and rows."""
