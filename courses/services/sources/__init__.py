"""Sources that keep a course's materials current."""
