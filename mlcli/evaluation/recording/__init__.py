"""Turn finished fits into the parts of a Result."""
