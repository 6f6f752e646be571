"""What a plugin implements, how it is found, and the checks on what it returns."""
