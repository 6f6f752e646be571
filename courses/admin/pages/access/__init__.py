"""Who gets into a course: its staff, and its students."""
