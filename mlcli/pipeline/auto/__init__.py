"""A blend of models, each with its own preparation. Start at `auto.py`."""
