"""A course's choice of components and options, and the components built from it."""
