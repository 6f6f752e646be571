"""Labelled questions, and the figures that compare two configurations."""
