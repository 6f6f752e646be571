"""The web face of askcourse, and its Django project."""
