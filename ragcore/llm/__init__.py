"""A course's language model: who provides it, how it is called, and what a question may spend on it."""
