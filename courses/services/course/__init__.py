"""A course as a whole: making, configuring and copying it."""
