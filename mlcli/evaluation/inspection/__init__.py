"""Looks into fitted models that go beyond their scores."""
