"""Admin and public pages. This is a package so that it is found in a wheel too."""
