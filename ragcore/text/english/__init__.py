"""Every rule that knows English words."""
