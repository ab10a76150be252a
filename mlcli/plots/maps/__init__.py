"""Figures that show rows in space."""
