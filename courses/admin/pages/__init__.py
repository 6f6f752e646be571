"""Pages of our own. Those of a course are routed in `models/course.py`."""
