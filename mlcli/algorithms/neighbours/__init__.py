"""Nearest neighbours. Start at `knn.py`."""
