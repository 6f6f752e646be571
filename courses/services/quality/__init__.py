"""Calibration, evaluation and A/B tests."""
