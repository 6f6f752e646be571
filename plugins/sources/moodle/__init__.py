"""A Moodle course, read through its web services as a student."""
