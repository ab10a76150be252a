"""From a plan to a Result: read, split, fit, score and rank. Start at `runner.py`."""
