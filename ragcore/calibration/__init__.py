"""Fits a course's confidence and thresholds to its labels. docs/calibration.md says what that promises."""
