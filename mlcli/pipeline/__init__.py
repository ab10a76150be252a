"""A model with the steps before it and the stages after it."""
