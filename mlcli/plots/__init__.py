"""A Result in, figures out."""
