"""Gradient boosting. Start at `boosting.py`."""
