"""The database side of the protocols in ragcore.ports."""
