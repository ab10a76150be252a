"""Mathematics that more than one model uses."""
