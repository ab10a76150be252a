"""Scores, from arrays of truth and predictions."""
