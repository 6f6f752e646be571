"""Makes everything that askcourse ships fitted: the course model, and the weights around it."""
