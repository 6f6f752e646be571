"""The Django app: courses, their materials, and what was asked of them."""
