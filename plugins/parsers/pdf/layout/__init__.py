"""Second step: from words and shapes to lines and tables in reading order."""
