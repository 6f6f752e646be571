"""The routes, each with the shapes that it alone uses."""
