"""Steps that are learned from training rows and applied before a model."""
