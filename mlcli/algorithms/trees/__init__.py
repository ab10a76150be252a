"""Decision trees. Start at `tree.py`."""
