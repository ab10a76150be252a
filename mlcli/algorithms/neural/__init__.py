"""Neural networks. Start at `mlp.py`."""
