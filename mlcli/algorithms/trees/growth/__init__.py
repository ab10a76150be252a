"""The search for a node's best cut. Start at `cuts.py`."""
