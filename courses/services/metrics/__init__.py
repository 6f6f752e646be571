"""Figures from the recorded outcomes."""
