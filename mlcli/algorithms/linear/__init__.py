"""Models that weigh and add the features."""
