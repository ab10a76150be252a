"""Grow trees from histograms. Start at `grower.py`."""
