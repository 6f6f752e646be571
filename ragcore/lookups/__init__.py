"""Answers that follow from the materials' dates and structure, which a search by meaning cannot see."""
