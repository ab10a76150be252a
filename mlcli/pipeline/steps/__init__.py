"""Changes to the features, learned from training rows and applied before a model."""
