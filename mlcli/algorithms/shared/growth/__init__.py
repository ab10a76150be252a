"""How trees are grown. Start at `growing.py` and `cuts.py`; `grower.py` sets them to work."""
