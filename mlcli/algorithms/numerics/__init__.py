"""Mathematics that more than one family uses."""
