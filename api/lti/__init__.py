"""LTI 1.3: askcourse as a tool that an LMS launches."""
