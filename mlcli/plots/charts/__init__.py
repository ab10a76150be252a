"""Figures of costs, scores, searches and what a model learned."""
