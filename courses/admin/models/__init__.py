"""Django's list and change pages, a module for each kind of row."""
